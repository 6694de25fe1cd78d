#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "kernelfarm/launcher/launch.hpp"
#include "kernelfarm/platform/local_socket.hpp"

/// The pipeline's end of the conversation with launchers.
namespace kernelfarm::launcher {

/// Hands each launcher that connects to `conduct`, on a thread of its own, until the result is let
/// go. That waits for those threads.
std::shared_ptr<void> serve(platform::LocalListener listener, cache::Surroundings surroundings,
                            std::function<void(Launch&)> conduct);

/// Gives `command` to a launcher that was started without one, and hands it to `use`.
Result<> assign(platform::LocalSocket launcher, const cache::Surroundings& surroundings,
                const Announcement& command, const std::function<Result<>(Launch&)>& use,
                const std::stop_token& stop);

}  // namespace kernelfarm::launcher
