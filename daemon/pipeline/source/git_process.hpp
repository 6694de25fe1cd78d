#pragma once

#include <optional>
#include <stop_token>

#include "kernelfarm/platform/process.hpp"

namespace kernelfarm::source {

/// Runs git, and passes its messages on to `log` with progress meters thinned out. With a
/// `stall_limit`, that much silence ends it as `unreachable`. Any exit code is a success here.
Result<platform::Captured> run_git(platform::Command command, std::optional<Duration> stall_limit,
                                   const LogWriter& log, const std::stop_token& stop);

}  // namespace kernelfarm::source
