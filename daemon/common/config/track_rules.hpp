#pragma once

#include <vector>

#include "kernelfarm/protocol/plan.hpp"

#include "document.hpp"

namespace kernelfarm::config {

Result<std::vector<protocol::TrackRule>> read_track_rules(const Node& list);

}  // namespace kernelfarm::config
