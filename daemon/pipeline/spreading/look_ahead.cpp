#include "look_ahead.hpp"

#include <chrono>
#include <cstddef>
#include <utility>

#include "kernelfarm/base/log.hpp"

#include "compile_apart.hpp"
#include "machine/scratch.hpp"
#include "stage/launching.hpp"

namespace kernelfarm::pipeline {
namespace {

/// Each early compile has a thread.
constexpr std::size_t most_compiles_ahead = 256;
constexpr Duration first_retry_pause = std::chrono::seconds(1);
constexpr Duration longest_retry_pause = std::chrono::seconds(30);

/// The same view, of other folders.
Stage moved_to(const Workspace& scratch, Stage stage) {
  if (!stage.confinement) return stage;
  for (platform::Mount& mount : stage.confinement->mounts) {
    if (mount.inside == stage.workspace.clone.tree) mount.outside = scratch.clone.tree;
    if (mount.inside == stage.workspace.build) mount.outside = scratch.build;
  }
  return stage;
}

Result<protocol::HelpReport> compile_in_own_scratch(const protocol::CompileOffer& offer,
                                                    const Stage& stage, const Machine& machine,
                                                    const std::stop_token& stop) {
  KF_LET(const Scratch scratch, open_scratch(machine));
  return compile_apart(offer, moved_to(*scratch, stage), machine, stop);
}

}  // namespace

void LookAhead::run(std::vector<launcher::Announcement> compiles,
                    const std::stop_token& stop) const {
  std::erase_if(compiles, [this](const auto& command) { return early.was_reached(command); });
  if (compiles.size() > most_compiles_ahead) compiles.resize(most_compiles_ahead);

  Backoff pauses(first_retry_pause, longest_retry_pause);
  std::optional<std::size_t> reached_before;
  do {
    const std::size_t reached = early.reached_count();
    if (std::exchange(reached_before, reached) == reached) continue;
    std::vector<launcher::Announcement> unready;
    for (launcher::Announcement& command : compiles) {
      if (stop.stop_requested()) return;
      if (!consider(command, stop)) unready.push_back(std::move(command));
    }
    compiles = std::move(unready);
  } while (!compiles.empty() && sleep_for(pauses.next(), stop));
}

Result<> LookAhead::consider(const launcher::Announcement& command,
                             const std::stop_token& stop) const {
  if (early.was_reached(command)) return {};
  const auto use = [&](launcher::Launch& launch) -> Result<> {
    KF_LET(const std::optional<Wanted> compile, triage(launch));
    if (!compile) return {};
    KF_LET(const protocol::CompileOffer offer, board.draft(launch, *compile));
    early.start(offer, *compile);
    return {};
  };
  return launch_apart(stage, command, use, stop);
}

EarlyCompiles::CompileHere compile_beside(const Stage& stage, const Machine& machine) {
  if (!stage.confinement) return {};
  return [&stage, &machine](const protocol::CompileOffer& offer,
                            const std::stop_token& stop) -> std::optional<Placement::Helped> {
    const Result<protocol::HelpReport> report = compile_in_own_scratch(offer, stage, machine, stop);
    if (!report) log::debug("cannot compile {} early: {}", offer.output, report.error().message);
    if (!report || !report->result) return std::nullopt;
    return Placement::Helped{.result = *report->result, .cost = report->cost};
  };
}

}  // namespace kernelfarm::pipeline
