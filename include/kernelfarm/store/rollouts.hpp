#pragma once

#include <functional>
#include <vector>

#include "kernelfarm/protocol/rollout.hpp"

namespace kernelfarm::store {

/// What a rollout needs to know of the configuration.
struct RolloutSetting {
  std::vector<protocol::Sdk> configured;
  std::function<bool(const protocol::JobRequest&)> needs_sandbox;
};

}  // namespace kernelfarm::store
