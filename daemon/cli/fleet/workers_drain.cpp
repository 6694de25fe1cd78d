#include <algorithm>
#include <chrono>
#include <memory>
#include <set>
#include <stop_token>
#include <string>

#include "kernelfarm/platform/console.hpp"

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct DrainFlags {
  FarmFlags farm;
  protocol::WorkerSelection selection;
  bool wait = false;

  Options options() {
    return Options{{.name = "PATTERN",
                    .help = "A worker's name, or a glob with * and ?",
                    .field = &selection.pattern,
                    .required = true},
                   {.name = "--service-env-id",
                    .value = "ENV",
                    .help = "Only workers of this group",
                    .field = &selection.service_env_id}} +
           farm.options();
  }
};

std::string drain_report(const protocol::WorkerList& list) {
  std::string text;
  for (const protocol::Worker& worker : list.workers) {
    if (!worker.drained && worker.quarantined) {
      text += fmt::format("{} gets no job: {}.\n", worker.name, printable(*worker.quarantined));
    } else if (!worker.drained) {
      text += fmt::format("{} may take jobs.\n", worker.name);
    } else if (worker.job_id) {
      text += fmt::format("{} is draining: it finishes job {}.\n", worker.name, *worker.job_id);
    } else {
      text += fmt::format("{} is drained.\n", worker.name);
    }
  }
  return text;
}

/// The same workers, once none of them has a job or helps with one.
Result<protocol::WorkerList> await_idleness(client::FarmClient& farm, protocol::WorkerList list,
                                            const std::stop_token& stop) {
  std::set<std::string> names;
  for (const protocol::Worker& worker : list.workers) {
    names.insert(worker.name);
  }
  const auto has_job = [](const protocol::Worker& worker) {
    return worker.job_id || !worker.helping.empty();
  };
  Backoff backoff(std::chrono::milliseconds(100), std::chrono::seconds(2));
  while (std::any_of(list.workers.begin(), list.workers.end(), has_job)) {
    if (!sleep_for(backoff.next(), stop)) return fail(ErrorCode::cancelled, "interrupted");
    KF_LET(list, farm.workers());
    std::erase_if(list.workers, [&](const auto& worker) { return !names.contains(worker.name); });
    for (const protocol::Worker& worker : list.workers) {
      if (!worker.drained) return fail(ErrorCode::conflict, "{} has been resumed", worker.name);
    }
  }
  return list;
}

Result<ExitCode> drain_workers(const DrainFlags& flags, Console& console) {
  const platform::StopRequests stop;
  KF_LET(auto farm, flags.farm.connect(stop.token()));
  KF_LET(auto list, farm.drain(flags.selection));
  if (flags.wait) {
    for (const protocol::Worker& worker : list.workers) {
      if (!worker.job_id) continue;
      console.note(fmt::format("Waiting for {} to finish job {}.", worker.name, *worker.job_id));
    }
    KF_LET(list, await_idleness(farm, list, stop.token()).within("drained, but stopped waiting"));
  }
  console.report(list, drain_report(list));
  return ExitCode::success;
}

Result<ExitCode> resume_workers(const DrainFlags& flags, Console& console) {
  KF_LET(auto farm, flags.farm.connect());
  KF_LET(const auto list, farm.resume(flags.selection));
  console.report(list, drain_report(list));
  return ExitCode::success;
}

}  // namespace

Command workers_drain_command() {
  const auto flags = std::make_shared<DrainFlags>();
  const Option wait{
      .name = "--wait", .help = "Wait until none of them has a job", .field = &flags->wait};
  return {.name = "drain",
          .summary = "Let workers finish their jobs, and give them no new one",
          .details = "They stay drained across restarts, until `workers resume`.",
          .examples = {"workers drain lab-1 --wait", "workers drain '*' --service-env-id UATEST"},
          .options = flags->options() + Options{wait},
          .action = action_of(drain_workers, flags)};
}

Command workers_resume_command() {
  const auto flags = std::make_shared<DrainFlags>();
  return {.name = "resume",
          .summary = "Give drained or quarantined workers jobs again",
          .examples = {"workers resume 'lab-*'"},
          .options = flags->options(),
          .action = action_of(resume_workers, flags)};
}

}  // namespace kernelfarm::cli
