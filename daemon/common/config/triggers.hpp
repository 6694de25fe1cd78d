#pragma once

#include <vector>

#include "kernelfarm/config/config.hpp"

#include "schema.hpp"

namespace kernelfarm::config {

/// Adds the keys that make a track build by itself.
void add_trigger_keys(std::vector<Key>& keys, Triggers& triggers);

}  // namespace kernelfarm::config
