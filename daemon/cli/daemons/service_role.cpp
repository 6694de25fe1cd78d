#include "service_role.hpp"

#include "commands.hpp"
#include "grammar/flags_file.hpp"
#include "grammar/parser.hpp"
#include "replies.hpp"

namespace kernelfarm::cli {
namespace {

std::string name_of_state(platform::ServiceState state) {
  switch (state) {
    case platform::ServiceState::not_installed:
      return "not-installed";
    case platform::ServiceState::stopped:
      return "stopped";
    case platform::ServiceState::starting:
      return "starting";
    case platform::ServiceState::stopping:
      return "stopping";
    case platform::ServiceState::running:
      break;
  }
  return "running";
}

}  // namespace

Option ServiceRole::option() {
  return {.name = "--role",
          .value = "ROLE",
          .help = "Which service",
          .field = &daemon,
          .choices = {"worker", "coordinator"}};
}

Result<Command> ServiceRole::command(const fs::path& flags_file,
                                     const platform::ServiceHost* host) const {
  Command command = is_worker() ? worker_command(host) : coordinator_command(host);
  KF_TRY(parse_options(command.options, {std::string(flags_file_flag), flags_file.string()}, {}));
  return command;
}

Result<ExitCode> ServiceRole::report_state(Console& console) const {
  KF_LET(const auto state, platform::service_state(service_name()));
  KF_LET(const auto folder, platform::service_folder(service_name()));
  const ServiceReply reply{
      .name = service_name(), .state = name_of_state(state), .folder = folder.string()};
  console.report(reply, fmt::format("{}: {}\nSettings, state and logs: {}\n", reply.name,
                                    reply.state, reply.folder));
  return ExitCode::success;
}

}  // namespace kernelfarm::cli
