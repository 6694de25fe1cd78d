#include "kernelfarm/pipeline/help.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernelfarm/base/log.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/protocol/names.hpp"

#include "compile_apart.hpp"
#include "machine/scratch.hpp"
#include "shelved_packs.hpp"

namespace kernelfarm::pipeline {
namespace {

/// Paths are part of the key, so this tells early what the key would tell after provisioning.
Result<> require_leaders_paths(const protocol::HelpOrder& order, const Machine& machine) {
  if (!machine.sandbox_problem) return {};
  if (order.track.sandbox.required) {
    return fail(ErrorCode::forbidden, "track `{}` requires a sandbox, but {}", order.track.id,
                *machine.sandbox_problem);
  }
  const Workspace workspace = workspace_of(machine, order.track.id);
  const compile::Setting setting = setting_of({.workspace = workspace}, {});
  const std::string ours = compile::full_path(workspace.folder.generic_string(), setting);
  if (compile::full_path(order.compile.folder, setting).starts_with(ours + "/")) return {};
  return fail(ErrorCode::conflict, "it has no sandbox, and its workspace {} is not the leader's",
              workspace.folder.string())
      .with_hint("Give the workers' data folders the same path.");
}

Result<Scratch> scratch_for(const protocol::HelpOrder& order, const Machine& machine,
                            const std::stop_token& stop) {
  if (!machine.sandbox_problem) return open_scratch(machine);
  // One kernel's architectures have the same inputs, so they can run side by side.
  const std::string purpose = fmt::format("{} {}", order.job_id, order.compile.inputs.sha256);
  return machine.loans->borrow(workspace_of(machine, order.track.id), purpose, stop);
}

Result<protocol::HelpReport> compile_in_scratch(const protocol::HelpOrder& order,
                                                const std::vector<sdk::Installed>& sdks,
                                                const Machine& machine,
                                                const std::stop_token& stop) {
  KF_LET(const Scratch scratch, scratch_for(order, machine, stop));
  KF_LET(const Recipe unconfined,
         recipe_for(order.track, *scratch, sdks, platform::minimal_environment(), machine.cores));
  const Stage stage = stage_for(order.track.sandbox, machine, *scratch, sdks, unconfined);
  const Admission::Seat seat = machine.admission->take({.expected = order.compile.expected}, stop);
  if (!seat) return fail(ErrorCode::cancelled, "it was called away");
  return compile_apart(order.compile, stage, machine, stop);
}

}  // namespace

Result<std::vector<sdk::Installed>> provision_for(const protocol::HelpOrder& order,
                                                  const Machine& machine,
                                                  const std::stop_token& stop) {
  KF_TRY(protocol::check_name("track", order.track.id));
  KF_TRY(require_leaders_paths(order, machine));
  const LogWriter to_own_log = [](std::string_view bytes) { log::debug("{}", trim(bytes)); };
  std::vector<sdk::Installed> sdks;
  for (const protocol::Sdk& sdk : order.sdks) {
    KF_LET(auto installed, machine.sdks.provide(sdk, to_own_log, stop));
    sdks.push_back(std::move(installed));
  }
  return sdks;
}

Result<protocol::HelpReport> help(const protocol::HelpOrder& order,
                                  const std::vector<sdk::Installed>& sdks, const Machine& machine,
                                  FarmPacks& packs, const std::stop_token& stop) {
  if (!machine.shelf) return fail(ErrorCode::io, "it cannot open its cache");
  const cache::Shelf& shelf = *machine.shelf;
  const auto fetch_compile_and_send = [&]() -> Result<protocol::HelpReport> {
    KF_TRY(fetch_onto(shelf, order.compile.inputs, packs, stop));
    KF_LET(auto report, compile_in_scratch(order, sdks, machine, stop));
    if (report.result) KF_TRY(send_from(shelf, *report.result, packs, stop));
    return report;
  };
  Result<protocol::HelpReport> report = fetch_compile_and_send();
  shelf.evict();
  return report;
}

}  // namespace kernelfarm::pipeline
