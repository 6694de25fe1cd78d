#include "tls_channel.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <utility>

#include "tls_context.hpp"

namespace kernelfarm::net {
namespace {

Error tls_fault() {
  return fail(ErrorCode::unreachable, "TLS failed: {}", take_tls_reason());
}

}  // namespace

Result<TlsChannel> TlsChannel::open(const TlsContext& context) {
  TlsChannel channel;
  channel.ssl_.reset(SSL_new(context.get()), SSL_free);
  if (!channel.ssl_) return tls_fault();
  SSL_set_bio(channel.ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  return channel;
}

Result<TlsChannel> TlsChannel::as_server(const Certificate& certificate) {
  KF_LET(TlsChannel channel, open(certificate.context));
  SSL_set_accept_state(channel.ssl_.get());
  return channel;
}

Result<TlsChannel> TlsChannel::as_client(const TlsContext& context, const std::string& host,
                                         std::vector<std::string> pins) {
  KF_LET(TlsChannel channel, open(context));
  SSL* ssl = channel.ssl_.get();
  SSL_set_connect_state(ssl);
  channel.host_ = host;
  channel.pins_ = std::move(pins);
  const bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) == 1;
  if (is_address) return channel;
  SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  if (SSL_set1_host(ssl, host.c_str()) != 1 || SSL_set_tlsext_host_name(ssl, host.c_str()) != 1) {
    return tls_fault();
  }
  return channel;
}

void TlsChannel::feed(std::string_view bytes) {
  BIO_write(SSL_get_rbio(ssl_.get()), bytes.data(), static_cast<int>(bytes.size()));
}

std::string TlsChannel::take_output() {
  BIO* output = SSL_get_wbio(ssl_.get());
  std::string bytes(BIO_ctrl_pending(output), '\0');
  BIO_read(output, bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

Result<bool> TlsChannel::shake_hands() {
  ERR_clear_error();
  const int status = SSL_get_error(ssl_.get(), SSL_do_handshake(ssl_.get()));
  if (status == SSL_ERROR_WANT_READ) return false;
  if (status != SSL_ERROR_NONE) return handshake_fault();
  KF_TRY(check_pins());
  return true;
}

Result<> TlsChannel::encrypt(std::string_view text) {
  ERR_clear_error();
  std::size_t size = 0;
  if (text.empty() || SSL_write_ex(ssl_.get(), text.data(), text.size(), &size) == 1) return {};
  return tls_fault();
}

Result<std::size_t> TlsChannel::decrypt(std::span<char> buffer) {
  ERR_clear_error();
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    std::size_t size = 0;
    const int outcome = SSL_read_ex(ssl_.get(), &buffer[filled], buffer.size() - filled, &size);
    const int status = SSL_get_error(ssl_.get(), outcome);
    if (status == SSL_ERROR_WANT_READ || status == SSL_ERROR_ZERO_RETURN) break;
    if (status != SSL_ERROR_NONE) return tls_fault();
    filled += size;
  }
  return filled;
}

void TlsChannel::finish() {
  SSL_shutdown(ssl_.get());
}

bool TlsChannel::has_peer_finished() const {
  return (SSL_get_shutdown(ssl_.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

bool TlsChannel::is_quiet() {
  ERR_clear_error();
  char byte = 0;
  return SSL_get_error(ssl_.get(), SSL_peek(ssl_.get(), &byte, 1)) == SSL_ERROR_WANT_READ;
}

Error TlsChannel::handshake_fault() const {
  const long verdict = SSL_get_verify_result(ssl_.get());
  if (verdict == X509_V_OK || SSL_get_verify_mode(ssl_.get()) == SSL_VERIFY_NONE) {
    return tls_fault().with_hint(
        "If the coordinator has no --tls-cert, its URL starts with http://.");
  }
  if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
    return fail(ErrorCode::unreachable, "its certificate is not for {}", host_)
        .with_hint("Use a name that the certificate lists, or add this one to its subjectAltName.");
  }
  const Error untrusted = fail(ErrorCode::unreachable, "its certificate is not trusted: {}",
                               X509_verify_cert_error_string(verdict));
  if (verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID) {
    return untrusted.with_hint("Renew the certificate, or correct this machine's clock.");
  }
  return untrusted.with_hint(
      "Pass --tls-ca with its authority's certificate, or --tls-fingerprint with the fingerprint "
      "in the coordinator's log.");
}

Result<> TlsChannel::check_pins() const {
  if (pins_.empty()) return {};
  const std::string fingerprint = fingerprint_of(SSL_get0_peer_certificate(ssl_.get()));
  if (std::find(pins_.begin(), pins_.end(), fingerprint) != pins_.end()) return {};
  return fail(ErrorCode::unreachable, "its certificate's fingerprint is {}, which is not pinned",
              fingerprint)
      .with_hint("Change --tls-fingerprint only if the coordinator's log shows the same one.");
}

}  // namespace kernelfarm::net
