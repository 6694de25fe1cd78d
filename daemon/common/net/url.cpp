#include "url.hpp"

#include <curl/curl.h>

#include <memory>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/net/http_client.hpp"

namespace kernelfarm::net {
namespace {

/// Empty if the URL has no such part.
std::string part_of(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

}  // namespace

std::string without_secrets(std::string_view url) {
  std::string shown(url.substr(0, url.find('?')));
  const std::size_t scheme_end = shown.find("://");
  const std::size_t start = scheme_end == std::string::npos ? 0 : scheme_end + 3;
  const std::size_t at = shown.rfind('@', shown.find('/', start));
  if (at != std::string::npos && at >= start) shown.erase(start, at + 1 - start);
  return shown;
}

Result<Url> parse_url(std::string_view text) {
  const std::string trimmed(trim(text));
  const Error invalid =
      fail(ErrorCode::invalid_input, "`{:.200}` is not a valid URL", without_secrets(trimmed))
          .with_hint("Use http://HOST:PORT, such as http://127.0.0.1:8470.");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, trimmed.c_str(), 0) != CURLUE_OK) return invalid;

  const std::string scheme = part_of(parsed.get(), CURLUPART_SCHEME);
  if (scheme == "https") return invalid.with_hint("This release speaks plain HTTP: use http://.");
  if (scheme != "http") return invalid;
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    if (!part_of(parsed.get(), part).empty()) {
      return invalid.with_hint("Leave out the user, the password and the query.");
    }
  }
  Url url{.host = part_of(parsed.get(), CURLUPART_HOST),
          .port = part_of(parsed.get(), CURLUPART_PORT),
          .prefix = part_of(parsed.get(), CURLUPART_PATH)};
  while (url.prefix.ends_with('/')) {
    url.prefix.pop_back();
  }
  return url;
}

}  // namespace kernelfarm::net
