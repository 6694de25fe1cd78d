#pragma once

#include <string>
#include <string_view>

namespace kernelfarm::net {

/// The URL without its user, password and query, any of which may be a secret.
std::string without_secrets(std::string_view url);

}  // namespace kernelfarm::net
