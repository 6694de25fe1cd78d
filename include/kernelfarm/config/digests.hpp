#pragma once

#include <string>
#include <vector>

#include "kernelfarm/config/config.hpp"
#include "kernelfarm/protocol/coordinators.hpp"

namespace kernelfarm::config {

/// What the configuration means, in sections such as "tracks.main" and "retention". Spelling,
/// order, and the paths of files that only the coordinator reads make no difference.
protocol::SectionDigests digests_of(const Config& config);

/// Those that only one has, or that mean something else in each.
std::vector<std::string> differing_sections(const protocol::SectionDigests& one,
                                            const protocol::SectionDigests& other);

}  // namespace kernelfarm::config
