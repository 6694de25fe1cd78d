#pragma once

#include "kernelfarm/protocol/plan.hpp"

#include "document.hpp"

namespace kernelfarm::config {

Result<protocol::SandboxPolicy> read_sandbox(const Node& map);

/// A map from variables' names to the files that hold their values.
Result<protocol::Variables> read_secret_files(const Node& map);

}  // namespace kernelfarm::config
