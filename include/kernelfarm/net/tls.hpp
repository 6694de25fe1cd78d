#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/base/result.hpp"

struct ssl_ctx_st;

namespace kernelfarm::net {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

/// What a server proves itself with.
struct Certificate {
  TlsContext context;
  std::string fingerprint;  ///< Its SHA-256, in lower-case hex.
};

/// Reads PEM files: the certificate followed by its chain, and a key without a passphrase.
Result<Certificate> load_certificate(const std::filesystem::path& certificate_file,
                                     const std::filesystem::path& key_file);

/// Which servers a client believes. If it names none, those that the system's store vouches for.
struct Trust {
  std::string authorities;                ///< PEM text, in place of the system's store.
  std::vector<std::string> fingerprints;  ///< If any, the certificate must have one of them.
  bool allows_plain_http = false;         ///< To other machines, that is.
};

/// Either argument may be empty. `fingerprints` is a list with commas.
Result<Trust> load_trust(const std::filesystem::path& ca_file, std::string_view fingerprints);

}  // namespace kernelfarm::net
