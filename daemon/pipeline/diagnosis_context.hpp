#pragma once

#include "kernelfarm/diagnose/diagnoser.hpp"
#include "kernelfarm/protocol/plan.hpp"

#include "stage/stage.hpp"

namespace kernelfarm::pipeline {

/// What the job knows, with every path as the build's tools see it.
diagnose::Context diagnosis_context(const protocol::Plan& plan, const Stage& stage);

}  // namespace kernelfarm::pipeline
