#include <algorithm>

#include "kernelfarm/protocol/worker.hpp"

namespace kernelfarm::protocol {

Result<int> negotiate(VersionRange worker, VersionRange coordinator) {
  const int newest_shared = std::min(worker.newest, coordinator.newest);
  if (newest_shared >= std::max(worker.oldest, coordinator.oldest)) return newest_shared;
  return fail(ErrorCode::incompatible,
              "the worker speaks protocol versions {} to {}, and the coordinator {} to {}",
              worker.oldest, worker.newest, coordinator.oldest, coordinator.newest)
      .with_hint(worker.newest < coordinator.oldest ? "Upgrade the worker."
                                                    : "Upgrade the coordinator.");
}

}  // namespace kernelfarm::protocol
