#include <algorithm>
#include <array>

#include "kernelfarm/platform/machine.hpp"
#include "kernelfarm/platform/memory.hpp"

#include "calls_win32.hpp"

namespace kernelfarm::platform {

std::uint64_t usable_memory_bytes() {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  // Without a handle, this asks about the Job Object that holds this process.
  const bool in_job = ::QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation,
                                                  &limits, sizeof limits, nullptr) != FALSE;
  if (!in_job || (limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY) == 0) {
    return memory_bytes();
  }
  return std::min<std::uint64_t>(memory_bytes(), limits.JobMemoryLimit);
}

bool killed_for_memory(const Exit& exit) {
  constexpr std::array<std::uint32_t, 4> statuses{
      0xC0000017,  // STATUS_NO_MEMORY
      0xC000012D,  // STATUS_COMMITMENT_LIMIT
      0xC00001AD,  // STATUS_FATAL_MEMORY_EXHAUSTION
      0x8007000E,  // E_OUTOFMEMORY
  };
  return exit.cause == Exit::Cause::exited &&
         std::ranges::find(statuses, static_cast<std::uint32_t>(exit.code)) != statuses.end();
}

}  // namespace kernelfarm::platform
