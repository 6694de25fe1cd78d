#include "kernelfarm/platform/service.hpp"

namespace kernelfarm::platform {
namespace {

Error managed_by_systemd(const std::string& name) {
  return fail(ErrorCode::invalid_input, "`kernelfarm service` manages Windows services only")
      .with_hint(fmt::format(
          "On Linux, use systemd: `systemctl enable --now {}`. See docs/install-linux.md.", name));
}

}  // namespace

Result<fs::path> service_folder(const std::string& name) {
  return managed_by_systemd(name);
}

Result<> prepare_service_folder(const std::string& name,
                                const std::vector<std::string>& /*writable*/) {
  return managed_by_systemd(name);
}

Result<> install_service(const Service& service) {
  return managed_by_systemd(service.name);
}

Result<> uninstall_service(const std::string& name) {
  return managed_by_systemd(name);
}

Result<> start_service(const std::string& name) {
  return managed_by_systemd(name);
}

Result<> stop_service(const std::string& name) {
  return managed_by_systemd(name);
}

Result<ServiceState> service_state(const std::string& name) {
  return managed_by_systemd(name);
}

Result<> run_service(const std::string& name,
                     const std::function<bool(const ServiceHost&)>& /*body*/) {
  return managed_by_systemd(name);
}

void report_service_error(const std::string& /*name*/, std::string_view /*message*/) {}

}  // namespace kernelfarm::platform
