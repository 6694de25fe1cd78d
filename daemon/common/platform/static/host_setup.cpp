// Linked only into the static program, which runs on other systems than the one that built it.

#include <nss.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

namespace kernelfarm::platform {
namespace {

/// Any other source in nsswitch.conf is a plug-in, which would load the host's glibc beside ours.
[[gnu::constructor]] void use_built_in_name_services() {
  ::__nss_configure_lookup("hosts", "files dns");
  for (const char* database : {"passwd", "group", "services"}) {
    ::__nss_configure_lookup(database, "files");
  }
}

/// OpenSSL knows only Debian's place for certificates. A user's own SSL_CERT_FILE is kept.
[[gnu::constructor]] void find_trusted_certificates() {
  for (const char* bundle : {"/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (::access(bundle, R_OK) == 0) ::setenv("SSL_CERT_FILE", bundle, /*overwrite=*/0);
  }
}

}  // namespace
}  // namespace kernelfarm::platform
