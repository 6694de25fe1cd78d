#pragma once

#include <vector>

#include "kernelfarm/platform/file.hpp"
#include "kernelfarm/protocol/plan.hpp"

namespace kernelfarm::config {

/// Reads a file that holds only an `sdks:` list, of at least one SDK. An archive's `sha256` may be
/// left out, and is then empty. Fails as `invalid_input`, with file and line.
Result<std::vector<protocol::Sdk>> load_manifest(const fs::path& file);

}  // namespace kernelfarm::config
