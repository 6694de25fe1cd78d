#include "kernelfarm/net/post.hpp"

#include <curl/curl.h>

#include <cstddef>
#include <memory>

#include "kernelfarm/base/version.hpp"

namespace kernelfarm::net {
namespace {

constexpr long post_seconds = 20;

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

Result<HeaderList> header_list(const Headers& headers) {
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : headers) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      return fail(ErrorCode::invalid_input, "the header `{}` must be one line", name);
    }
    const std::string line = fmt::format("{}: {}", name, value);
    if (!list || curl_slist_append(list.get(), line.c_str()) == nullptr) {
      return fail(ErrorCode::internal, "libcurl is out of memory");
    }
  }
  return list;
}

std::size_t discard_reply(char* /*bytes*/, std::size_t /*one*/, std::size_t size, void* /*none*/) {
  return size;
}

int abort_if_stopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

Result<int> post(const std::string& url, const Headers& headers, const std::string& body,
                 const std::stop_token& stop) {
  KF_LET(const HeaderList list, header_list(headers));
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  if (!handle) return fail(ErrorCode::internal, "cannot start libcurl");
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("kernelfarm/{}", version()).c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, post_seconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard_reply);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return fail(ErrorCode::unreachable, "{}", curl_easy_strerror(code));
  }
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

}  // namespace kernelfarm::net
