#include "kernelfarm/worker/worker.hpp"

#include <memory>
#include <string>

#include "kernelfarm/base/log.hpp"
#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/platform/machine.hpp"

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct WorkerFlags {
  std::string coordinator;
  worker::Options options{.name = platform::host_name(), .cores = platform::usable_cores()};
  bool verbose = false;
};

Result<ExitCode> take_jobs(const WorkerFlags& flags, Console& /*console*/) {
  const platform::StopRequests stop;
  log::to_standard_error(flags.verbose ? log::Level::debug : log::Level::info);
  worker::Options options = flags.options;
  KF_LET(options.coordinator_urls, coordinator_urls(flags.coordinator));
  KF_TRY(worker::run(options, stop.token()));
  return ExitCode::success;
}

}  // namespace

Command worker_command() {
  const auto flags = std::make_shared<WorkerFlags>();
  return {.name = "worker",
          .summary = "Build a farm's jobs on this machine",
          .details = "A worker only dials out, and keeps trying while the coordinator is away.",
          .examples =
              {"worker --coordinator http://127.0.0.1:8470 --token-file enrol.token --data work"},
          .options = {{.name = "--coordinator",
                       .value = "URL",
                       .help = "The farm's address, or several with commas",
                       .field = &flags->coordinator,
                       .required = true},
                      {.name = "--token-file",
                       .value = "FILE",
                       .help = "A file that holds the enrolment token",
                       .field = &flags->options.token_file,
                       .required = true},
                      data_option(flags->options.data_folder, "Where clones, SDKs and builds stay"),
                      {.name = "--name",
                       .value = "NAME",
                       .help = "This worker's name in the farm",
                       .field = &flags->options.name},
                      {.name = "--service-env-id",
                       .value = "ENV",
                       .help = "The group of workers to join",
                       .field = &flags->options.service_env_id},
                      cores_option(flags->options.cores),
                      verbose_option(flags->verbose)},
          .reports = false,
          .action = action_of(take_jobs, flags)};
}

}  // namespace kernelfarm::cli
