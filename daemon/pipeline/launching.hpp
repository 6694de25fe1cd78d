#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "kernelfarm/launcher/launch.hpp"

#include "stage.hpp"

namespace kernelfarm::pipeline {

/// What a key needs to know of the stage.
cache::Surroundings surroundings_of(const Stage& stage);

/// Serves the launchers of the commands that run on the stage, until the result is let go. Each is
/// handed to `conduct` on a thread of its own.
Result<std::shared_ptr<void>> serve_launchers(const Stage& stage,
                                              std::function<void(launcher::Launch&)> conduct);

/// Starts a launcher on the stage for a command that no ninja has asked for, and hands it to `use`.
/// Its folder need not exist yet. What the command prints is dropped.
Result<> launch_apart(const Stage& stage, const Machine& machine,
                      const launcher::Announcement& command,
                      const std::function<Result<>(launcher::Launch&)>& use,
                      const std::stop_token& stop);

}  // namespace kernelfarm::pipeline
