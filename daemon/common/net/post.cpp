#include "kernelfarm/net/post.hpp"

#include <cstddef>

#include "curl.hpp"

namespace kernelfarm::net {
namespace {

constexpr long post_seconds = 20;

std::size_t discard_reply(char* /*bytes*/, std::size_t /*one*/, std::size_t size, void* /*none*/) {
  return size;
}

int abort_if_stopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

Result<int> post(const std::string& url, const Headers& headers, const std::string& body,
                 const std::stop_token& stop) {
  Headers sent = headers;
  sent["expect"] = "";
  KF_LET(const HeaderList list, header_list(sent));
  KF_LET(const CurlHandle handle, open_curl());
  CURL* curl = handle.get();
  aim_curl(curl, url);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, post_seconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard_reply);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return fail(ErrorCode::unreachable, "{}", curl_easy_strerror(code));
  }
  return status_of(curl);
}

}  // namespace kernelfarm::net
