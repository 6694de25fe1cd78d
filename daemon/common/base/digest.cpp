#include "kernelfarm/base/digest.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <stdexcept>
#include <vector>

namespace kernelfarm {
namespace {

/// These calls fail only if OpenSSL itself is broken, and then no digest or secret can be trusted.
void insist(int openssl_status) {
  if (openssl_status != 1) throw std::runtime_error("OpenSSL cannot hash or make random numbers");
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  insist(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

void Sha256::update(std::string_view bytes) {
  insist(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

std::string Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  insist(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.update(bytes);
  return hash.finish();
}

bool is_sha256(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  insist(RAND_bytes(random.data(), static_cast<int>(bytes)));
  return fmt::format("{:02x}", fmt::join(random, ""));
}

}  // namespace kernelfarm
