#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::blob {

/// One attempt's log. Its length is kept by the caller: what a file holds past that was never
/// acknowledged, so it is never read and may be overwritten.
struct Log {
  std::int64_t job_id = 0;
  int attempt = 0;
  std::uint64_t acknowledged = 0;

  /// Such as `1/1234-2.log`.
  [[nodiscard]] std::string file_name() const;
};

/// One upload to a log. Acknowledged bytes are skipped, and so is all of an upload that would leave
/// a gap.
class LogAppender {
 public:
  LogAppender(platform::File file, std::uint64_t acknowledged, std::uint64_t offset);

  Result<> append(std::string_view bytes);
  /// Makes the bytes durable, and gives the length that may now be acknowledged.
  Result<std::uint64_t> commit();

 private:
  platform::File file_;
  std::uint64_t acknowledged_;
  std::uint64_t length_;
  std::uint64_t offset_;  ///< Where in the log the next piece belongs.
};

/// A file for each attempt's log. Thread-safe.
class LogStore {
 public:
  static Result<LogStore> open(const fs::path& folder);

  Result<LogAppender> append_at(const Log& log, std::uint64_t offset) const;
  /// From `offset` to the acknowledged end. Fails as `corrupt` if the file has lost bytes.
  Result<ByteSource> read_from(const Log& log, std::uint64_t offset) const;
  /// Missing is success.
  Result<> remove(const Log& log) const;

 private:
  explicit LogStore(fs::path folder) : folder_(std::move(folder)) {}
  [[nodiscard]] fs::path path_of(const Log& log) const;

  fs::path folder_;
};

}  // namespace kernelfarm::blob
