#pragma once

#include <string>
#include <vector>

#include "kernelfarm/protocol/worker.hpp"

namespace kernelfarm::scheduler {

/// Whether what the worker compiles may reach branch jobs, through the cache or as help: either no
/// patch can have tampered with it, or one of the operator's `trusted_workers` globs names it.
bool is_trusted_with_branch(const protocol::WorkerFacts& worker,
                            const std::vector<std::string>& trusted_workers);

}  // namespace kernelfarm::scheduler
