#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::blob {

/// A blob on its way in. It leaves no trace unless it is committed.
class Upload {
 public:
  Upload(platform::AtomicFile file, std::string sha256, fs::path destination);

  Result<> append(std::string_view bytes);
  /// Ends the bytes, and fails as `corrupt` if they have another digest.
  Result<> verify();
  /// Verifies the blob and makes it durable.
  Result<> commit();
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  platform::AtomicFile file_;
  Sha256 digest_;
  std::string sha256_;
  std::string actual_sha256_;  ///< Once verified.
  fs::path destination_;
  std::uint64_t size_ = 0;
};

/// Immutable files, each named by its SHA-256. Thread-safe.
class ContentStore {
 public:
  /// Discards the uploads that a crash interrupted, so no other process may be using the folder.
  static Result<ContentStore> open(const fs::path& folder);

  Result<Upload> begin_upload(std::string_view sha256) const;
  /// These two fail as `not_found` for a blob that was never committed.
  Result<std::uint64_t> size_of(std::string_view sha256) const;
  Result<ByteSource> read(std::string_view sha256) const;
  /// Missing is success.
  Result<> remove(std::string_view sha256) const;

 private:
  explicit ContentStore(fs::path folder) : folder_(std::move(folder)) {}
  Result<fs::path> path_of(std::string_view sha256) const;
  Result<platform::File> open_blob(std::string_view sha256) const;

  fs::path folder_;
};

}  // namespace kernelfarm::blob
