#pragma once

#include <optional>
#include <string>

#include "kernelfarm/git/url.hpp"
#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::git {

/// A track's secret, and the one server that may see it.
struct Credential {
  Url server;
  std::string user;
  std::string password;  ///< For HTTP. Empty if there is none.
  std::string ssh_key;   ///< Empty if there is none.
};

/// Reads `user:token`, a bare token or an SSH private key.
Result<Credential> parse_credential(std::string_view repository,
                                    const std::optional<std::string>& secret);

}  // namespace kernelfarm::git
