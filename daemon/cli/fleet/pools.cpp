#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "kernelfarm/base/enum_names.hpp"

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

using protocol::AllocationState;

Colour colour_of_allocation(AllocationState state) {
  if (state == AllocationState::failed) return Colour::red;
  if (state == AllocationState::working) return Colour::green;
  return is_finished(state) ? Colour::dim : Colour::yellow;
}

std::string pool_heading(const protocol::Pool& pool, Palette palette, Time now) {
  const auto in_use = std::ranges::count_if(
      pool.allocations, [](const protocol::Allocation& one) { return !is_finished(one.state); });
  std::string text =
      fmt::format("{}: {} of {} allocations, for {} in {}{}\n",
                  palette.paint(Colour::bold, printable(pool.name)), in_use, pool.max_workers,
                  printable(pool.platform), printable(pool.service_env_id),
                  pool.partition ? ", partition " + printable(*pool.partition) : "");
  if (!pool.problem) return text;
  const std::string label =
      pool.paused_until
          ? "Paused for " + format_duration(std::max(*pool.paused_until - now, Duration::zero()))
          : "Last problem";
  return fmt::format("{}  {}: {}\n", text, palette.paint(Colour::red, label),
                     printable(*pool.problem));
}

std::string allocations_table(const protocol::Pool& pool, Palette palette, Time now) {
  constexpr int most_finished = 5;
  Table table{.headings = {"WORKER", "STATE", "SLURM JOB", "NODE", "AGE", "REASON"}, .indent = 2};
  int finished = 0;
  for (const protocol::Allocation& one : pool.allocations) {
    if (is_finished(one.state) && ++finished > most_finished) continue;
    table.rows.push_back({one.worker, Cell(name_of(one.state), colour_of_allocation(one.state)),
                          one.slurm_job_id ? std::to_string(*one.slurm_job_id) : "-",
                          one.node.value_or("-"),
                          format_duration(std::max(now - one.created_at, Duration::zero())),
                          one.reason.value_or("-")});
  }
  return table.rows.empty() ? "" : table.text(palette);
}

std::string pools_text(const std::vector<protocol::Pool>& pools, Palette palette) {
  if (pools.empty()) return "The farm has no pools. Add one under `pools:` in its configuration.\n";
  const Time now = system_now();
  std::string text;
  for (const protocol::Pool& pool : pools) {
    if (!text.empty()) text += '\n';
    text += pool_heading(pool, palette, now);
    text += allocations_table(pool, palette, now);
  }
  return text;
}

Result<ExitCode> list_pools(const FarmFlags& flags, Console& console) {
  KF_LET(auto farm, flags.connect());
  KF_LET(const auto list, farm.pools());
  console.report(list, pools_text(list.pools, console.palette()));
  return ExitCode::success;
}

}  // namespace

Command pools_command() {
  const auto flags = std::make_shared<FarmFlags>();
  return {.name = "pools",
          .summary = "List the Slurm pools, with their allocations and problems",
          .examples = {"pools", "pools --json"},
          .options = flags->options(),
          .action = action_of(list_pools, flags)};
}

}  // namespace kernelfarm::cli
