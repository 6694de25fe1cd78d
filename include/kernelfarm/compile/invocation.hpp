#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/compile/shell.hpp"

namespace kernelfarm::compile {

enum class Driver : std::uint8_t { nvcc, hipcc, clang };

/// The kind of compiler that a `program_name` stands for.
std::optional<Driver> driver_named(std::string_view name);

/// How far hipcc or clang goes. nvcc's is not told apart, and reads as `link`.
enum class Goal : std::uint8_t { text, object, link };

/// What a GPU compiler is asked to do. Paths are as the command spells them.
struct Invocation {
  Driver driver = Driver::clang;
  Goal goal = Goal::link;
  /// The words that are neither flags nor the values of known ones.
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::vector<std::string> architectures;  ///< "gfx90a:xnack+", "compute_86", "native"; each once.
  bool compiles_device_code = false;       ///< Whether an input is GPU source.
  bool relocatable = false;                ///< `-fgpu-rdc`: AMD device code stays bitcode.
  std::optional<int> code_object_version;  ///< If a flag overrides the default.
  bool bundles_output = true;              ///< Whether device code goes into an offload bundle.

  /// Whether the output holds each architecture's bitcode, for a later link.
  [[nodiscard]] bool leaves_bitcode_bundle() const {
    return compiles_device_code && relocatable && bundles_output && goal == Goal::object;
  }
};

/// Reads the flags, with those that variables such as NVCC_APPEND_FLAGS add. Nothing for another
/// program, or where flags are out of sight (a response file) or their effect is in doubt.
std::optional<Invocation> invocation_of(const Call& call);

}  // namespace kernelfarm::compile
