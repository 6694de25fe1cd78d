#include "kernelfarm/coordinator/coordinator.hpp"

#include <chrono>
#include <memory>

#include "kernelfarm/base/log.hpp"
#include "kernelfarm/platform/console.hpp"

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct CoordinatorFlags {
  coordinator::Options options;
  std::int64_t lease_seconds = options.lease.count();
  bool verbose = false;
};

Result<ExitCode> serve_farm(const CoordinatorFlags& flags, Console& /*console*/) {
  const platform::StopRequests stop;
  log::to_standard_error(flags.verbose ? log::Level::debug : log::Level::info);
  coordinator::Options options = flags.options;
  options.lease = std::chrono::seconds(flags.lease_seconds);
  KF_LET(const auto serving, coordinator::Coordinator::start(options));
  while (sleep_for(std::chrono::hours(1), stop.token())) {
  }
  log::info("stopping");
  return ExitCode::success;
}

}  // namespace

Command coordinator_command() {
  const auto flags = std::make_shared<CoordinatorFlags>();
  return {
      .name = "coordinator",
      .summary = "Serve a farm: keep its jobs and hand them to workers",
      .details =
          "The first start writes admin.token, for clients, and enrol.token, for workers, into "
          "the data folder.",
      .examples = {"coordinator --config farm.yaml --data farm",
                   "coordinator --config farm.yaml --data farm --listen 127.0.0.1:9000"},
      .options = {config_option(flags->options.config_file),
                  data_option(flags->options.data_folder, "Where jobs, logs and artifacts stay"),
                  {.name = "--listen",
                   .value = "HOST:PORT",
                   .help = "The address to serve; port 0 picks a free one",
                   .field = &flags->options.listen},
                  {.name = "--lease-seconds",
                   .value = "N",
                   .help = "How long a silent worker keeps its job",
                   .field = &flags->lease_seconds,
                   .least = 1,
                   .most = 86'400},
                  verbose_option(flags->verbose)},
      .reports = false,
      .action = action_of(serve_farm, flags)};
}

}  // namespace kernelfarm::cli
