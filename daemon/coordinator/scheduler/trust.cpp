#include "kernelfarm/scheduler/trust.hpp"

#include <algorithm>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::scheduler {

bool is_trusted_with_branch(const protocol::WorkerFacts& worker,
                            const std::vector<std::string>& trusted_workers) {
  const auto names_it = [&](const std::string& glob) { return matches_glob(glob, worker.name); };
  return worker.sandboxed || !worker.takes_patches ||
         std::ranges::any_of(trusted_workers, names_it);
}

}  // namespace kernelfarm::scheduler
