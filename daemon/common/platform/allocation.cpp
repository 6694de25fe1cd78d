#include "kernelfarm/platform/allocation.hpp"

#include <algorithm>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::platform {

Allocation allocation_in(const Environment& environment) {
  const auto number = [&](const char* name) -> std::optional<int> {
    const auto found = environment.find(name);
    if (found == environment.end()) return std::nullopt;
    const int value = parse_number<int>(trim(found->second)).value_or(0);
    return value > 0 ? std::optional(value) : std::nullopt;
  };
  Allocation allocation{.is_slurm_job = environment.contains("SLURM_JOB_ID"),
                        .cores = number("SLURM_CPUS_ON_NODE")};
  // The node's other cores may be those of the job's other tasks.
  if (const auto per_task = number("SLURM_CPUS_PER_TASK")) {
    allocation.cores = std::min(*per_task, allocation.cores.value_or(*per_task));
  }
  if (const auto per_node = number("SLURM_MEM_PER_NODE")) {
    allocation.memory_bytes = static_cast<std::uint64_t>(*per_node) * mebibyte;
  } else if (const auto per_core = number("SLURM_MEM_PER_CPU")) {
    allocation.memory_bytes = static_cast<std::uint64_t>(*per_core) * mebibyte *
                              static_cast<std::uint64_t>(allocation.cores.value_or(1));
  }
  return allocation;
}

}  // namespace kernelfarm::platform
