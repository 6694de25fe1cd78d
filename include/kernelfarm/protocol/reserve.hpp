#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "kernelfarm/base/bytes.hpp"
#include "kernelfarm/protocol/cache.hpp"

namespace kernelfarm::protocol {

/// The memory to set aside for a GPU compile: its past peak with headroom, or a guess. A worker and
/// the coordinator must agree on it, or a helper is given compiles that it cannot start.
constexpr std::uint64_t memory_for_compile(const CompileCost& expected) {
  // A Cycles kernel takes 1 to 2 GB.
  constexpr std::uint64_t guess = 1536 * mebibyte;
  // Far above any machine, and low enough that sums cannot overflow.
  constexpr std::uint64_t most_counted = std::uint64_t{1} << 50U;
  const std::uint64_t peak = std::min(expected.peak_memory_bytes, most_counted);
  return peak == 0 ? guess : peak + (peak / 5);
}

/// Orders GPU compiles wherever the longest goes first. One that was never timed counts as the
/// longest, since starting a long one late costs more than starting a short one early.
constexpr double seconds_to_rank_by(const CompileCost& expected) {
  return expected.seconds > 0 ? expected.seconds : std::numeric_limits<double>::max();
}

}  // namespace kernelfarm::protocol
