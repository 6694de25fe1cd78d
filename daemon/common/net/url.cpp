#include "url.hpp"

#include <curl/curl.h>
#include <openssl/evp.h>

#include <memory>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/net/http_client.hpp"

namespace kernelfarm::net {
namespace {

/// Empty if the URL has no such part.
std::string part_of(CURLU* url, CURLUPart part, unsigned flags = CURLU_DEFAULT_PORT) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

}  // namespace

std::string base64(std::string_view bytes) {
  const std::vector<unsigned char> plain(bytes.begin(), bytes.end());
  std::vector<unsigned char> text((plain.size() + 2) / 3 * 4 + 1);
  const int size = EVP_EncodeBlock(text.data(), plain.data(), static_cast<int>(plain.size()));
  return {text.begin(), text.begin() + size};
}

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
          .with_hint("Use https://HOST:PORT, or http://HOST:PORT on this machine.");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, trimmed.c_str(), 0) != CURLUE_OK) return invalid;

  const std::string scheme = part_of(parsed.get(), CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return invalid;
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    if (!part_of(parsed.get(), part).empty()) {
      return invalid.with_hint("Leave out the user, the password and the query.");
    }
  }
  Url url{.host = part_of(parsed.get(), CURLUPART_HOST),
          .port = part_of(parsed.get(), CURLUPART_PORT),
          .prefix = part_of(parsed.get(), CURLUPART_PATH),
          .is_secure = scheme == "https"};
  while (url.prefix.ends_with('/')) {
    url.prefix.pop_back();
  }
  return url;
}

std::optional<Proxy> parse_proxy(const std::string& text) {
  const std::string whole = contains(text, "://") ? text : "http://" + text;
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, whole.c_str(), 0) != CURLUE_OK ||
      part_of(parsed.get(), CURLUPART_SCHEME) != "http") {
    return std::nullopt;
  }
  Proxy proxy{.host = part_of(parsed.get(), CURLUPART_HOST),
              .port = part_of(parsed.get(), CURLUPART_PORT)};
  const std::string user = part_of(parsed.get(), CURLUPART_USER, CURLU_URLDECODE);
  const std::string password = part_of(parsed.get(), CURLUPART_PASSWORD, CURLU_URLDECODE);
  if (!user.empty())
    proxy.credentials["proxy-authorization"] = "Basic " + base64(user + ":" + password);
  return proxy;
}

}  // namespace kernelfarm::net
