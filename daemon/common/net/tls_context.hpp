#pragma once

#include <string>

#include "kernelfarm/net/tls.hpp"

struct x509_st;

namespace kernelfarm::net {

/// A client's context, holding the authorities that `trust` believes.
Result<TlsContext> client_context(const Trust& trust);

std::string fingerprint_of(const x509_st* certificate);

/// Why OpenSSL last failed on this thread. It is then forgotten.
std::string take_tls_reason();

}  // namespace kernelfarm::net
