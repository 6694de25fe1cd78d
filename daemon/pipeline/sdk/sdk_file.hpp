#pragma once

#include <map>
#include <string>
#include <string_view>

#include "kernelfarm/platform/file.hpp"
#include "kernelfarm/protocol/plan.hpp"

namespace kernelfarm::sdk {

/// Versions by SDK name.
using NamedVersions = std::map<std::string, std::string>;

/// The versions of the track's SDKs that the commit in `tree` names for `system` ("linux"). A
/// commit without the track's `sdk_file` names none.
Result<NamedVersions> read_sdk_file(const protocol::Track& track, const fs::path& tree,
                                    std::string_view system);

}  // namespace kernelfarm::sdk
