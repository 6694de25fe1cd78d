#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/compile/shell.hpp"

/// The flags whose whole effect a key covers.
namespace kernelfarm::cache {

/// The program that a flag is meant for.
enum class Tool : std::uint8_t { nvcc, clang, host_compiler, nvidia_stage, clang_stage };

enum class Role : std::uint8_t {
  plain,  ///< Reads no file that a scan misses, and writes none.
  input,
  include_folder,
  language,
  output,
  stops_at_object,
  stops_at_device_code,
  wants_depfile,
  depfile,
  shapes_depfile,
  threads,
  for_host_compiler,  ///< Its value is flags for another tool, as with the next two.
  for_nvidia_stage,
  for_clang_stage,
  extra_output,
};

/// A flag with its value, or an input.
struct Flag {
  Role role = Role::input;
  std::string value;
  compile::Words words;  ///< As they were given.
};

/// Fails for the first flag that must bypass the cache.
Result<std::vector<Flag>> read_flags(std::span<const std::string> words, Tool tool);

/// Whether `word` is in a list with spaces between its items, where a final `*` matches any ending.
bool is_listed(std::string_view word, std::string_view list);

}  // namespace kernelfarm::cache
