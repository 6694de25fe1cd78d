#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/net/http_client.hpp"

namespace kernelfarm::net {

std::string base64(std::string_view bytes);

/// The URL without its user, password and query, any of which may be a secret.
std::string without_secrets(std::string_view url);

/// Reads "[http://][USER:PASSWORD@]HOST[:PORT]".
std::optional<Proxy> parse_proxy(const std::string& text);

}  // namespace kernelfarm::net
