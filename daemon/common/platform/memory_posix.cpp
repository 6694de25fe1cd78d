#include <algorithm>
#include <csignal>

#include "kernelfarm/platform/allocation.hpp"
#include "kernelfarm/platform/machine.hpp"
#include "kernelfarm/platform/memory.hpp"

namespace kernelfarm::platform {

std::uint64_t usable_memory_bytes() {
  return std::min({memory_bytes(), cgroup_limits().memory_bytes.value_or(UINT64_MAX),
                   allocation_in().memory_bytes.value_or(UINT64_MAX)});
}

bool killed_for_memory(const Exit& exit) {
  // Our own kills end as `timed_out` or `cancelled`. A shell adds 128 to its child's signal.
  return (exit.cause == Exit::Cause::signalled && exit.code == SIGKILL) ||
         (exit.cause == Exit::Cause::exited && exit.code == 128 + SIGKILL);
}

}  // namespace kernelfarm::platform
