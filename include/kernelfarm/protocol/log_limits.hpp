#pragma once

#include <cstdint>

#include "kernelfarm/base/bytes.hpp"

namespace kernelfarm::protocol {

/// The range of a track's `log_limit`.
constexpr std::uint64_t smallest_log_limit = 16 * kibibyte;
constexpr std::uint64_t largest_log_limit = 4 * gibibyte;

/// No worker that keeps to a limit sends this much.
constexpr std::uint64_t refused_log_size = largest_log_limit + gibibyte;

}  // namespace kernelfarm::protocol
