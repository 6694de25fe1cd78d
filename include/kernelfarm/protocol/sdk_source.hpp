#pragma once

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/protocol/plan.hpp"

namespace kernelfarm::protocol {

/// Whether the SDK has exactly one source, and only such keys as go with it.
Result<> check_source(const Sdk& sdk);

/// Whether its files lie outside the worker's store, where they are never changed or deleted: a
/// `path`, a `module`, or a fixed folder that an installer fills.
bool is_outside_store(const Sdk& sdk);

}  // namespace kernelfarm::protocol
