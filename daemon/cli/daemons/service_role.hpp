#pragma once

#include <string>

#include "kernelfarm/platform/service.hpp"

#include "grammar/command.hpp"

namespace kernelfarm::cli {

/// Which of the two daemons a `service` command is about.
struct ServiceRole {
  std::string daemon = "worker";

  Option option();
  [[nodiscard]] bool is_worker() const { return daemon == "worker"; }
  [[nodiscard]] std::string service_name() const { return "kernelfarm-" + daemon; }
  [[nodiscard]] std::string flags_file_name() const { return daemon + ".flags"; }
  /// The daemon's own command, with its flags read from `flags_file` alone.
  Result<Command> command(const fs::path& flags_file, const platform::ServiceHost* host) const;
  /// Asks the service manager for the service's state, and reports it.
  Result<ExitCode> report_state(Console& console) const;
};

}  // namespace kernelfarm::cli
