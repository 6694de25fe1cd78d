#include "kernelfarm/net/download.hpp"

#include <algorithm>
#include <array>

#include "kernelfarm/base/text.hpp"

#include "curl.hpp"
#include "url.hpp"

namespace kernelfarm::net {
namespace {

constexpr long connect_seconds = 30;
constexpr long stall_seconds = 60;
constexpr long most_redirects = 10;
constexpr long download_buffer_size = 256 * kibibyte;

/// What libcurl's callbacks share with `download`.
struct Transfer {
  const ByteSink& sink;
  const std::stop_token& stop;
  CURL* curl = nullptr;
  std::uint64_t unwanted = 0;  ///< Bytes still to drop if the server sends the whole file.
  Result<> sunk;
  std::array<char, CURL_ERROR_SIZE> reason{};
};

std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  std::string_view piece(bytes, size);
  if (transfer.unwanted > 0 && status_of(transfer.curl) == 200) {
    const auto dropped = static_cast<std::size_t>(std::min<std::uint64_t>(transfer.unwanted, size));
    piece.remove_prefix(dropped);
    transfer.unwanted -= dropped;
  }
  if (!piece.empty()) transfer.sunk = transfer.sink(piece);
  return transfer.sunk && !transfer.stop.stop_requested() ? size : 0;
}

int on_progress(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<Transfer*>(context)->stop.stop_requested() ? 1 : 0;
}

void set_options(CURL* curl, const std::string& url, Transfer& transfer) {
  aim_curl(curl, replace_all(url, " ", "%20"));
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https,file");
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, most_redirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, download_buffer_size);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer.reason.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

Error download_fault(CURLcode code, int status, std::string_view reason) {
  if (code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT) {
    return fail(ErrorCode::invalid_input, "{}", reason)
        .with_hint("Use an http, https or file URL. A redirect may lead only to http or https.");
  }
  if (code == CURLE_FILE_COULDNT_READ_FILE) {
    return fail(ErrorCode::not_found, "the file is missing or unreadable")
        .with_hint("A file URL must be valid on every machine that downloads it.");
  }
  if (code != CURLE_HTTP_RETURNED_ERROR) return fail(ErrorCode::unreachable, "{}", reason);

  Error refusal = fail(ErrorCode::unreachable, "the server answered with HTTP status {}", status);
  if (status == 401) refusal.code = ErrorCode::unauthorized;
  if (status == 403) refusal.code = ErrorCode::forbidden;
  if (status == 404 || status == 410) refusal.code = ErrorCode::not_found;
  return refusal;
}

}  // namespace

Result<> download(const std::string& url, const ByteSink& sink, const std::stop_token& stop) {
  return download_from(url, 0, sink, stop);
}

Result<> download_from(const std::string& url, std::uint64_t offset, const ByteSink& sink,
                       const std::stop_token& stop) {
  KF_LET(const CurlHandle curl, open_curl());
  Transfer transfer{.sink = sink, .stop = stop, .curl = curl.get(), .unwanted = offset};
  set_options(curl.get(), url, transfer);
  if (offset > 0) curl_easy_setopt(curl.get(), CURLOPT_RANGE, fmt::format("{}-", offset).c_str());
  const CURLcode code = curl_easy_perform(curl.get());

  KF_TRY(transfer.sunk);
  if (stop.stop_requested()) return fail(ErrorCode::cancelled, "the download was cancelled");
  const int status = status_of(curl.get());
  const bool nothing_was_left = offset > 0 && status == 416;
  if (code == CURLE_OK || nothing_was_left) return {};
  const char* reason = transfer.reason[0] != 0 ? transfer.reason.data() : curl_easy_strerror(code);
  return download_fault(code, status, reason).within("cannot download " + without_secrets(url));
}

}  // namespace kernelfarm::net
