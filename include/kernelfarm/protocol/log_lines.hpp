#pragma once

#include <boost/describe/class.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernelfarm/protocol/job.hpp"

namespace kernelfarm::protocol {

struct LogLine {
  std::string text;          ///< Without its newline, and cut if it is very long.
  std::uint64_t length = 0;  ///< In bytes, before the cut.
};
BOOST_DESCRIBE_STRUCT(LogLine, (), (text, length))

/// A line that reads `==> name`.
struct LogStep {
  std::string name;
  std::uint64_t line = 0;
};
BOOST_DESCRIBE_STRUCT(LogStep, (), (name, line))

struct LogMatches {
  std::vector<std::uint64_t> lines;
  std::optional<std::uint64_t> next;  ///< Where to go on, unless the search reached the end.
};
BOOST_DESCRIBE_STRUCT(LogMatches, (), (lines, next))

/// Some lines of an attempt's log, with the outline of all of it.
struct LogWindow {
  int attempt = 0;
  JobState job_state = JobState::queued;
  bool complete = false;  ///< The log will not grow.
  std::uint64_t size = 0;
  std::uint64_t line_count = 0;
  std::vector<LogStep> steps;
  std::vector<LogLine> lines;
};
BOOST_DESCRIBE_STRUCT(LogWindow, (), (attempt, job_state, complete, size, line_count, steps, lines))

}  // namespace kernelfarm::protocol
