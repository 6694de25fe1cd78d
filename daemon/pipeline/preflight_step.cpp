#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/diagnose/reproduce.hpp"
#include "kernelfarm/platform/machine.hpp"

#include "diagnosis_context.hpp"
#include "preflight.hpp"
#include "steps.hpp"

namespace kernelfarm::pipeline {
namespace {

/// The whole lines of `ninja -t commands`. If ninja cannot list them, the build will say why.
std::string commands_of(const std::vector<std::string>& targets, const Stage& stage,
                        const Recipe& recipe, const std::stop_token& stop) {
  std::vector<std::string> arguments{recipe.build.front(), "-t", "commands", "--"};
  arguments.insert(arguments.end(), targets.begin(), targets.end());
  const Result<platform::Command> command =
      command_on(stage, std::move(arguments), recipe.environment);
  if (!command) return "";
  const Result<platform::Captured> listed = platform::capture(*command, stop);
  if (!listed || !listed->exit.succeeded()) return "";
  return listed->output.substr(0, listed->output.rfind('\n') + 1);
}

bool has_probed_compiler(const sdk::Installed& installed) {
  return !installed.facts.compilers.empty();
}

}  // namespace

Verdict Steps::preflight() {
  if (!plan_.track.preflight || std::ranges::none_of(sdks_, has_probed_compiler)) {
    return std::nullopt;
  }
  const bool on_windows = platform::this_platform().starts_with("windows");
  const compile::Setting build{.shell = on_windows ? compile::Shell::cmd : compile::Shell::sh,
                               .folder = stage_.workspace.build.generic_string(),
                               .environment = recipe_.environment};
  const std::vector<Doom> doomed =
      doomed_edges(commands_of(plan_.track.targets, stage_, recipe_, stop_), build, stage_.sdks);
  if (doomed.empty()) return std::nullopt;

  journal_.say("Preflight: nothing is compiled, since these commands cannot succeed");
  const diagnose::Context context = diagnosis_context(plan_, stage_);
  std::size_t reproduce_bytes = 0;
  Fault fault;
  for (const Doom& doom : doomed) {
    if (doom.target) journal_.say("FAILED: " + *doom.target);
    protocol::Failure& failure =
        fault.diagnosed.emplace_back(journal_.explain(doom.category, doom.error));
    failure.target = doom.target;
    failure.gpu_arch = doom.gpu_arch;
    std::optional<std::string> reproduce =
        diagnose::reproduction(journal_.redacted(doom.command), doom.target.value_or(""), context);
    reproduce_bytes += reproduce ? reproduce->size() : 0;
    if (reproduce_bytes <= diagnose::max_reproduce_bytes) failure.reproduce = std::move(reproduce);
  }
  return fault;
}

}  // namespace kernelfarm::pipeline
