#pragma once

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::platform {

/// Fails if `folder`, a resolved path, is on NFS or Lustre with a mount option that keeps file
/// locks from other hosts. It reads proc/self/mounts below `root`, and succeeds without that file.
Result<> check_locks_reach_other_hosts(const fs::path& folder, const fs::path& root = "/");

}  // namespace kernelfarm::platform
