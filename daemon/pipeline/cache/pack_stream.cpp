#include "pack_stream.hpp"

#include <zstd.h>

#include <algorithm>
#include <utility>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::cache {
namespace {

constexpr std::size_t number_size = 8;
constexpr int largest_window_log = 23;

}  // namespace

Error damaged_pack(std::string_view how) {
  return fail(ErrorCode::corrupt, "a pack is damaged: {}", how);
}

PackWriter::PackWriter(ByteSink sink)
    : sink_(std::move(sink)),
      context_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      buffer_(ZSTD_CStreamOutSize(), '\0') {
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

void PackWriter::number(std::uint64_t value) {
  std::string encoded;
  for (std::size_t index = 0; index < number_size; ++index)
    encoded += static_cast<char>(value >> (8 * index));
  bytes(encoded);
}

void PackWriter::count(std::uint64_t items) {
  if (state_ && items > most_pack_items) {
    state_ = fail(ErrorCode::too_large, "a pack holds at most {} items", most_pack_items);
  }
  number(items);
}

void PackWriter::text(std::string_view whole) {
  text_size_ += whole.size();
  if (state_ && text_size_ > largest_pack_text) {
    state_ = fail(ErrorCode::too_large, "a pack holds at most {} of names and messages",
                  format_size(largest_pack_text));
  }
  number(whole.size());
  bytes(whole);
}

void PackWriter::bytes(std::string_view piece) {
  size_ += piece.size();
  if (state_ && size_ > largest_pack_content) {
    state_ =
        fail(ErrorCode::too_large, "a pack holds at most {}", format_size(largest_pack_content));
  }
  if (state_) state_ = compress(piece, false);
}

Result<> PackWriter::finish() {
  KF_TRY(state_);
  return compress({}, true);
}

Result<> PackWriter::compress(std::string_view piece, bool is_last) {
  ZSTD_inBuffer input{piece.data(), piece.size(), 0};
  for (bool done = false; !done;) {
    ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
    const std::size_t left = ZSTD_compressStream2(context_.get(), &output, &input,
                                                  is_last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0) {
      return fail(ErrorCode::internal, "cannot compress a pack: {}", ZSTD_getErrorName(left));
    }
    if (output.pos > 0) KF_TRY(sink_({buffer_.data(), output.pos}));
    done = is_last ? left == 0 : input.pos == input.size;
  }
  return {};
}

PackReader::PackReader(const ByteSource& source)
    : source_(&source),
      context_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      buffer_(ZSTD_DStreamOutSize(), '\0') {
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, largest_window_log);
}

Result<> PackReader::refill() {
  while (unread_.empty() && !ended_) {
    if (compressed_.empty() && !holds_more_) {
      KF_LET(compressed_, (*source_)());
      if (compressed_.empty()) return damaged_pack("it ends early");
    }
    ZSTD_inBuffer input{compressed_.data(), compressed_.size(), 0};
    ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
    const std::size_t left = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_isError(left) != 0) return damaged_pack(ZSTD_getErrorName(left));
    compressed_.remove_prefix(input.pos);
    unread_ = {buffer_.data(), output.pos};
    holds_more_ = output.pos == output.size;
    ended_ = left == 0;
  }
  return {};
}

Result<> PackReader::bytes(std::uint64_t size, const ByteSink& sink) {
  if (size > largest_pack_content - size_) return damaged_pack("it is too large");
  size_ += size;
  while (size > 0) {
    KF_TRY(refill());
    if (unread_.empty()) return damaged_pack("it ends early");
    const auto taken = static_cast<std::size_t>(std::min<std::uint64_t>(size, unread_.size()));
    KF_TRY(sink(unread_.substr(0, taken)));
    unread_.remove_prefix(taken);
    size -= taken;
  }
  return {};
}

Result<std::uint64_t> PackReader::number() {
  std::uint64_t value = 0;
  std::size_t index = 0;
  KF_TRY(bytes(number_size, [&](std::string_view piece) -> Result<> {
    for (const char byte : piece)
      value |= std::uint64_t{static_cast<unsigned char>(byte)} << (8 * index++);
    return {};
  }));
  return value;
}

Result<std::uint64_t> PackReader::count() {
  KF_LET(const std::uint64_t items, number());
  if (items > most_pack_items) return damaged_pack("it has too many items");
  return items;
}

Result<std::string> PackReader::text() {
  KF_LET(const std::uint64_t size, number());
  if (size > largest_pack_text - text_size_) return damaged_pack("its texts are too long");
  text_size_ += size;
  std::string whole;
  KF_TRY(bytes(size, [&](std::string_view piece) -> Result<> {
    whole += piece;
    return {};
  }));
  return whole;
}

Result<> PackReader::finish() {
  KF_TRY(refill());
  if (unread_.empty() && compressed_.empty()) {
    KF_LET(compressed_, (*source_)());
  }
  if (!unread_.empty() || !compressed_.empty()) return damaged_pack("it goes on past its end");
  return {};
}

}  // namespace kernelfarm::cache
