#include "kernelfarm/blob/sealed_logs.hpp"

#include <algorithm>

#include "kernelfarm/base/digest.hpp"

namespace kernelfarm::blob {
namespace {

/// The prefix holds the format's version. It is not `logs/`, so a blob store in the data folder
/// cannot take the place of the files that it seals.
std::string sealed_key_of(const Log& log) {
  return "sealed-logs/1/" + log.file_name();
}

ByteSource digesting(const ByteSource& source, Sha256& digest) {
  return [&source, &digest]() -> Result<std::string_view> {
    KF_LET(const std::string_view piece, source());
    digest.update(piece);
    return piece;
  };
}

}  // namespace

Result<std::string> SealedLogs::seal(const Log& log, const ByteSource& bytes) const {
  Sha256 digest;
  KF_TRY(objects_->put(sealed_key_of(log), digesting(bytes, digest)));
  std::string sha256 = digest.finish();
  KF_TRY(verify(log, sha256));
  return sha256;
}

Result<> SealedLogs::verify(const Log& log, const std::string& sha256) const {
  KF_LET(const ByteSource stored, objects_->get(sealed_key_of(log), {}));
  KF_LET(const std::string found, sha256_of(stored));
  if (found == sha256) return {};
  return fail(ErrorCode::corrupt, "{} in {} has the SHA-256 {}, not {}", sealed_key_of(log),
              objects_->location(), found, sha256);
}

Result<ByteSource> SealedLogs::read_from(const Log& log, std::uint64_t offset) const {
  const std::string key = sealed_key_of(log);
  std::uint64_t left = log.acknowledged - std::min(offset, log.acknowledged);
  KF_LET(ByteSource stored, objects_->get(key, {.offset = offset, .length = left}));
  return ByteSource([stored = std::move(stored), key, left]() mutable -> Result<std::string_view> {
    KF_LET(const std::string_view piece, stored());
    if (piece.empty() && left > 0) {
      return fail(ErrorCode::corrupt, "the blob store's {} has lost {} bytes", key, left)
          .with_hint("Restore it from a backup.");
    }
    left -= piece.size();
    return piece;
  });
}

Result<> SealedLogs::remove(const Log& log) const {
  return objects_->remove(sealed_key_of(log));
}

Result<std::string> sha256_of(const ByteSource& source) {
  Sha256 digest;
  KF_TRY(pump(digesting(source, digest), [](std::string_view) { return Result<>(); }));
  return digest.finish();
}

}  // namespace kernelfarm::blob
