#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/platform/file.hpp"

/// Windows services. Elsewhere every call fails, with a hint that points to systemd.
namespace kernelfarm::platform {

/// This program as a service.
struct Service {
  std::string name;
  std::string display_name;
  std::string description;
  std::string arguments;  ///< The command line after the program.
};

enum class ServiceState { not_installed, stopped, starting, running, stopping };

/// Where the service keeps its settings, state and logs. It may not exist yet.
Result<fs::path> service_folder(const std::string& name);

/// Creates that folder, closed to all but administrators and the service, which may read it and
/// write only in the folders `writable` below it. Refuses a folder that another user made.
Result<> prepare_service_folder(const std::string& name, const std::vector<std::string>& writable);

/// Registers it under a virtual account, to start after boot and again after a failure. A service
/// that exists keeps its account and its start type.
Result<> install_service(const Service& service);

/// Stops and removes it, and keeps its folder. Missing is success.
Result<> uninstall_service(const std::string& name);

/// Both wait until the state is reached, and succeed if it was so already.
Result<> start_service(const std::string& name);
Result<> stop_service(const std::string& name);

Result<ServiceState> service_state(const std::string& name);

/// What `run_service` gives the service's own code.
struct ServiceHost {
  std::stop_token stop;                ///< The service is to stop, or the system to shut down.
  std::function<void()> report_ready;  ///< Lets `start_service` return.
};

/// Runs `body` for the service manager, which must have started this process, and which is told
/// whether it succeeded.
Result<> run_service(const std::string& name, const std::function<bool(const ServiceHost&)>& body);

/// Writes to the Application log of the Event Log.
void report_service_error(const std::string& name, std::string_view message);

}  // namespace kernelfarm::platform
