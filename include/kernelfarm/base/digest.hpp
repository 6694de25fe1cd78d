#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace kernelfarm {

/// SHA-256 of a stream.
class Sha256 {
 public:
  Sha256();
  void update(std::string_view bytes);
  /// The digest as 64 lower-case hex digits. Ends the stream.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

/// Whether `text` is 64 lower-case hex digits.
bool is_sha256(std::string_view text);

/// `bytes` bytes from the system's secure generator, in hex.
std::string random_hex(std::size_t bytes);

}  // namespace kernelfarm
