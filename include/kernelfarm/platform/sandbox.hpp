#pragma once

#include "kernelfarm/base/result.hpp"

namespace kernelfarm::platform {

/// Starts a program in a sandbox, to learn whether this account can on this machine. The error's
/// hint says how to get one.
Result<> probe_sandbox();

}  // namespace kernelfarm::platform
