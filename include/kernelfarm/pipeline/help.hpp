#pragma once

#include <stop_token>

#include "kernelfarm/pipeline/pipeline.hpp"

namespace kernelfarm::pipeline {

/// Does one compile of another worker's job, and sends the result's pack. Several may run at once.
protocol::HelpReport help(const protocol::HelpOrder& order, const Machine& machine,
                          FarmPacks& packs, const std::stop_token& stop);

}  // namespace kernelfarm::pipeline
