#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "kernelfarm/base/bytes.hpp"
#include "kernelfarm/protocol/log_lines.hpp"

/// A log by its lines, which count from 1 and end at each newline.
namespace kernelfarm::blob {

/// Gives a log from an offset to its present end.
using LogReader = std::function<Result<ByteSource>(std::uint64_t offset)>;

struct LogSearch {
  std::string text;
  std::uint64_t first = 1;
  std::size_t most_matches = 5000;
  std::uint64_t most_bytes = 32 * mebibyte;  ///< A page ends with the line that passes this.
};

/// Where some of a log's lines start, so that any line is a short read away.
class LogIndex {
 public:
  static constexpr std::size_t longest_line = 16 * kibibyte;
  static constexpr std::size_t most_steps = 200;

  /// Marks are at least `spacing` bytes apart.
  explicit LogIndex(std::uint64_t spacing = 256 * kibibyte) : spacing_(spacing) {}

  /// Takes in what the log has gained since the last call.
  Result<> extend(const LogReader& log);

  /// Bytes taken in.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// An unfinished last line counts.
  [[nodiscard]] std::uint64_t line_count() const;
  [[nodiscard]] const std::vector<protocol::LogStep>& steps() const { return steps_; }

  /// Fewer than `count` at the end of the log. Each is cut at `longest_line`.
  [[nodiscard]] Result<std::vector<protocol::LogLine>> read(const LogReader& log,
                                                            std::uint64_t first,
                                                            std::size_t count) const;
  /// One page of the lines that hold the text, whatever their colours and the case of A to Z.
  [[nodiscard]] Result<protocol::LogMatches> search(const LogReader& log,
                                                    const LogSearch& search) const;

 private:
  struct Mark {
    std::uint64_t line = 1;
    std::uint64_t offset = 0;
  };

  void end_line();
  [[nodiscard]] Mark mark_before(std::uint64_t line) const;

  std::uint64_t spacing_;
  std::uint64_t size_ = 0;
  std::vector<Mark> marks_{Mark{}};
  std::vector<protocol::LogStep> steps_;
  Mark open_line_;
  std::string heading_;  ///< The start of the open line, if that may be a step's.
};

/// The indexes of the logs last read. The largest log's takes about 320 KiB. Thread-safe.
class LogIndexCache {
 public:
  explicit LogIndexCache(std::size_t capacity = 32) : capacity_(capacity) {}

  /// A copy of the attempt's index, extended to the end of `log`.
  Result<LogIndex> index_of(std::int64_t job_id, int attempt, const LogReader& log);

 private:
  struct Entry {
    std::int64_t job_id = 0;
    int attempt = 0;
    std::mutex mutex;
    LogIndex index;
  };

  std::shared_ptr<Entry> entry_of(std::int64_t job_id, int attempt);

  std::size_t capacity_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  ///< The last used comes first.
};

}  // namespace kernelfarm::blob
