#pragma once

#include <optional>
#include <string_view>

#include "kernelfarm/base/time.hpp"

/// What passes between a daemon and systemd. Without systemd, each call does nothing.
namespace kernelfarm::platform {

/// Sends lines such as "READY=1", as sd_notify(3) lists them. Thread-safe.
void notify_service_manager(std::string_view assignments);

/// How long the service manager waits for "WATCHDOG=1" before it ends this process.
std::optional<Duration> watchdog_timeout();

bool standard_error_is_journal();

/// Keeps SIGHUP for `take_reload_request`. Call it before any other thread starts.
void accept_reload_requests();

/// Whether a reload was asked for since the last call.
bool take_reload_request();

}  // namespace kernelfarm::platform
