#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kernelfarm/base/bytes.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

/// A pack is one zstd frame with a checksum. It holds numbers, as eight bytes with the lowest
/// first, and texts, each after its size.
namespace kernelfarm::cache {

constexpr std::uint64_t largest_pack_content = 8 * gibibyte;
constexpr std::uint64_t largest_pack_text = 64 * mebibyte;
constexpr std::uint64_t most_pack_items = 200'000;

/// After an error it writes nothing more, and `finish` reports it.
class PackWriter {
 public:
  explicit PackWriter(ByteSink sink);

  void number(std::uint64_t value);
  void count(std::uint64_t items);
  void text(std::string_view whole);
  void bytes(std::string_view piece);
  Result<> finish();

 private:
  Result<> compress(std::string_view piece, bool is_last);

  ByteSink sink_;
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string buffer_;
  std::uint64_t size_ = 0;
  std::uint64_t text_size_ = 0;
  Result<> state_;
};

/// Fails as `corrupt` for whatever is wrong with the bytes.
class PackReader {
 public:
  explicit PackReader(const ByteSource& source);

  Result<std::uint64_t> number();
  Result<std::uint64_t> count();
  Result<std::string> text();
  Result<> bytes(std::uint64_t size, const ByteSink& sink);
  /// Checks that all was read, and that it is what was written.
  Result<> finish();

 private:
  /// Leaves `unread_` empty only at the frame's end.
  Result<> refill();

  const ByteSource* source_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string buffer_;
  std::string_view compressed_;
  std::string_view unread_;
  std::uint64_t size_ = 0;
  std::uint64_t text_size_ = 0;
  bool holds_more_ = false;  ///< Whether zstd may have output left without further input.
  bool ended_ = false;
};

Error damaged_pack(std::string_view how);

}  // namespace kernelfarm::cache
