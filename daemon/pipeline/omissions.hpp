#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/protocol/summary.hpp"

namespace kernelfarm::pipeline {

/// What CMake said it would leave out. With a missing or old SDK, projects turn their kernels off
/// and exit 0, and one status line is the only trace.
class Omissions {
 public:
  /// Takes CMake's output, cut anywhere.
  void feed(std::string_view bytes);

  /// `symptom`, followed by CMake's reasons if it gave any, and what to do.
  [[nodiscard]] Error explain(std::string_view symptom) const;
  [[nodiscard]] protocol::Category category() const;

 private:
  void read(std::string_view line);

  std::string line_;
  std::vector<std::string> of_gpu_tools_;
  std::vector<std::string> of_other_things_;
};

}  // namespace kernelfarm::pipeline
