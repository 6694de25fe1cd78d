#pragma once

#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/protocol/orders.hpp"

namespace kernelfarm::worker {

/// Saves the script in `folder`, and gives the command that runs it there.
Result<platform::Command> shell_command(const protocol::ScriptOrder& order, const fs::path& folder);

}  // namespace kernelfarm::worker
