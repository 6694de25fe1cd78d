#include "kernelfarm/platform/service_manager.hpp"

namespace kernelfarm::platform {

void notify_service_manager(std::string_view /*assignments*/) {}

std::optional<Duration> watchdog_timeout() {
  return std::nullopt;
}

bool standard_error_is_journal() {
  return false;
}

void accept_reload_requests() {}

bool take_reload_request() {
  return false;
}

}  // namespace kernelfarm::platform
