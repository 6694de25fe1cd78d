#include "omissions.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <initializer_list>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::pipeline {
namespace {

constexpr std::size_t longest_reason = 500;
constexpr std::size_t most_reasons = 8;

/// Whether a word of `text` starts with one of `stems`: "hipcc" has "hip", and "chip" has not.
bool mentions(std::string_view text, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) {
    for (auto at = text.find(stem); at != std::string_view::npos; at = text.find(stem, at + 1)) {
      if (at == 0 || std::isalpha(static_cast<unsigned char>(text[at - 1])) == 0) return true;
    }
    return false;
  });
}

}  // namespace

void Omissions::feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == '\n') {
      read(line_);
      line_.clear();
    } else if (line_.size() < longest_reason) {
      line_ += byte;
    }
  }
}

void Omissions::read(std::string_view line) {
  if (line.starts_with("-- ")) line.remove_prefix(3);
  line = trim(line);
  const std::string text = to_lower(line);
  // Feature checks fail in every healthy build, and a path may hold any word.
  if (text.starts_with("looking for ") || text.starts_with("check for ") ||
      text.starts_with("build files have been written")) {
    return;
  }

  const bool turns_off = mentions(text, {"disabling", "disabled", "skipped", "skipping",
                                         "turning off", "turned off", "not be built"});
  const bool lacks = mentions(text, {"not found", "not find", "missing", "too old", "unsuitable",
                                     "unsupported", "not supported"});
  const bool names_gpu_tool = mentions(
      text, {"cuda", "nvcc", "optix", "hip", "rocm", "sycl", "oneapi", "opencl", "gpu", "kernel"});
  if (!turns_off && !(lacks && names_gpu_tool)) return;

  std::vector<std::string>& reasons = names_gpu_tool ? of_gpu_tools_ : of_other_things_;
  if (reasons.size() < most_reasons && std::ranges::count(reasons, line) == 0) {
    reasons.emplace_back(line);
  }
}

Error Omissions::explain(std::string_view symptom) const {
  const auto& reasons = of_gpu_tools_.empty() ? of_other_things_ : of_gpu_tools_;
  if (reasons.empty()) {
    return fail(ErrorCode::not_found, "{}", symptom)
        .with_hint("Check the track's `artifacts`, `targets` and `cmake_args`.");
  }
  return fail(ErrorCode::not_found, "{}; CMake said:\n  {}", symptom, join(reasons, "\n  "))
      .with_hint(
          "CMake left part of the build out. Check that the track's `sdks` lists what it looks "
          "for, in a version that the project accepts.");
}

protocol::Category Omissions::category() const {
  return of_gpu_tools_.empty() ? protocol::Category::configure_error
                               : protocol::Category::sdk_missing;
}

}  // namespace kernelfarm::pipeline
