#include <memory>

#include "commands.hpp"
#include "job_view.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct JobShowFlags {
  protocol::JobId id = 0;
  FarmFlags farm;
};

Result<ExitCode> show_job(const JobShowFlags& flags, Console& console) {
  KF_LET(auto farm, flags.farm.connect());
  KF_LET(const auto job, farm.job(flags.id));
  console.report(job, job_details(job, system_now(), console.palette()));
  return ExitCode::success;
}

}  // namespace

Command job_show_command() {
  const auto flags = std::make_shared<JobShowFlags>();
  return {.name = "show",
          .summary = "Show a job's state, steps, compiles, artifacts and errors",
          .examples = {"job show 17", "job show 17 --json"},
          .options = Options{job_id_option(flags->id)} + flags->farm.options(),
          .action = action_of(show_job, flags)};
}

}  // namespace kernelfarm::cli
