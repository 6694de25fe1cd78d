#pragma once

#include <cstdint>
#include <optional>

#include "kernelfarm/platform/process.hpp"

namespace kernelfarm::platform {

/// What Slurm has lent a process. Not every site enforces it with cgroups or CPU affinity.
struct Allocation {
  bool is_slurm_job = false;
  std::optional<int> cores;
  std::optional<std::uint64_t> memory_bytes;
};

/// Reads the variables that sbatch(1) lists. One that holds no positive number sets no limit.
Allocation allocation_in(const Environment& environment = current_environment());

}  // namespace kernelfarm::platform
