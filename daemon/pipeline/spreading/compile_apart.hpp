#pragma once

#include <stop_token>

#include "kernelfarm/protocol/help.hpp"

#include "stage/stage.hpp"

namespace kernelfarm::pipeline {

/// Does an offered compile on a stage with empty folders. The caller holds a seat. Its inputs are
/// on the machine's shelf, and so will its result be. Fails if the key is another here.
Result<protocol::HelpReport> compile_apart(const protocol::CompileOffer& offer, const Stage& stage,
                                           const Machine& machine, const std::stop_token& stop);

}  // namespace kernelfarm::pipeline
