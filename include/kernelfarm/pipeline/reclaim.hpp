#pragma once

#include <cstdint>
#include <stop_token>

#include "kernelfarm/pipeline/pipeline.hpp"

namespace kernelfarm::pipeline {

/// Removes what no job is using until `wanted` bytes are free or nothing is left: first build
/// folders, which no later job reads, then cached compiles, then workspaces and SDKs, the least
/// recently used first.
void reclaim_space(const Machine& machine, std::uint64_t wanted, const std::stop_token& stop);

}  // namespace kernelfarm::pipeline
