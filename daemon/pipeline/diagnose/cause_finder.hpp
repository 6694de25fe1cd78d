#pragma once

#include <cstddef>
#include <optional>

#include "cmake_error.hpp"
#include "finding.hpp"
#include "line_reader.hpp"

namespace kernelfarm::diagnose {

/// Keeps the message nearest to the root cause in one stretch of a log.
class CauseFinder {
 public:
  /// Reads output that may belong to a good build: only a line in an error's form counts.
  void skim(Line line);

  /// Reads the output of a command that failed, whose cause may not look like an error.
  void study(Line line);

  [[nodiscard]] std::optional<Finding> cause() const;

 private:
  /// Whether the line belongs to the message before it, or opens one of CMake's.
  bool absorb(Line line);
  void consider(Line line);

  std::optional<Finding> best_;
  std::optional<CmakeError> cmake_error_;
  std::size_t continuations_left_ = 0;
  bool after_location_ = false;  ///< The line before named a place, so this may quote it.
};

}  // namespace kernelfarm::diagnose
