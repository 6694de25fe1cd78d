#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "kernelfarm/blob/log_store.hpp"
#include "kernelfarm/blob/object_store.hpp"

namespace kernelfarm::blob {

/// The logs of ended attempts, each as one object. Thread-safe.
class SealedLogs {
 public:
  explicit SealedLogs(std::shared_ptr<ObjectStore> objects) : objects_(std::move(objects)) {}

  /// Stores the log and reads it back. Gives its SHA-256.
  Result<std::string> seal(const Log& log, const ByteSource& bytes) const;
  /// Fails as `not_found` or `corrupt` unless the object has that digest.
  Result<> verify(const Log& log, const std::string& sha256) const;
  /// Fetches only what lies from `offset` on. The source fails as `corrupt` if that is too little.
  Result<ByteSource> read_from(const Log& log, std::uint64_t offset) const;
  /// Missing is success.
  Result<> remove(const Log& log) const;

 private:
  std::shared_ptr<ObjectStore> objects_;
};

/// Reads `source` to its end.
Result<std::string> sha256_of(const ByteSource& source);

}  // namespace kernelfarm::blob
