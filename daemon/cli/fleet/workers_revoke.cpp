#include <memory>
#include <string>

#include "kernelfarm/protocol/names.hpp"

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct RevokeFlags {
  FarmFlags farm;
  std::string name;

  Options options() {
    return Options{
               {.name = "NAME", .help = "The worker's name", .field = &name, .required = true}} +
           farm.options();
  }
};

Result<ExitCode> revoke_worker(const RevokeFlags& flags, Console& console) {
  KF_TRY(protocol::check_name("worker name", flags.name));
  KF_LET(auto farm, flags.farm.connect());
  KF_LET(const auto list, farm.revoke_worker(flags.name));
  console.report(list, fmt::format("{} is revoked.\n", flags.name));
  return ExitCode::success;
}

Result<ExitCode> readmit_worker(const RevokeFlags& flags, Console& console) {
  KF_TRY(protocol::check_name("worker name", flags.name));
  KF_LET(auto farm, flags.farm.connect());
  KF_LET(const auto list, farm.readmit_worker(flags.name));
  console.report(list, fmt::format("{} may enrol again. Remove `identity` from its data folder, "
                                   "and start it.\n",
                                   flags.name));
  return ExitCode::success;
}

}  // namespace

Command workers_revoke_command() {
  const auto flags = std::make_shared<RevokeFlags>();
  return {.name = "revoke",
          .summary = "End a worker's credential and its attempt, and bar its name",
          .details = "Its job goes to another worker. `workers readmit` frees the name.",
          .examples = {"workers revoke lab-1"},
          .options = flags->options(),
          .action = action_of(revoke_worker, flags)};
}

Command workers_readmit_command() {
  const auto flags = std::make_shared<RevokeFlags>();
  return {.name = "readmit",
          .summary = "Let a revoked worker enrol again, with a new credential",
          .examples = {"workers readmit lab-1"},
          .options = flags->options(),
          .action = action_of(readmit_worker, flags)};
}

}  // namespace kernelfarm::cli
