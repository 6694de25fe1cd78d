#pragma once

#include <string_view>
#include <vector>

#include "kernelfarm/sdk/store.hpp"

namespace kernelfarm::sdk {

/// What a build must be told to find its SDKs.
struct Toolchain {
  std::vector<fs::path> path;  ///< To go before the system's PATH.
  protocol::Variables env;
  protocol::Variables cmake;
};

/// Whether the variable lists folders, so that SDKs add to it.
bool is_search_list(std::string_view name);

/// Combines the SDKs' built-in and declared variables. `sdks` is in the track's order.
Toolchain toolchain_of(const std::vector<Installed>& sdks);

}  // namespace kernelfarm::sdk
