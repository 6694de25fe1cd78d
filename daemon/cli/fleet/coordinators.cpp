#include <memory>
#include <string>

#include "kernelfarm/base/text.hpp"

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

Cell agreement_of(const protocol::Coordinator& coordinator) {
  if (coordinator.answering) return "this one answered";
  if (coordinator.differs_in.empty()) return "the same";
  return {"differs in " + join(coordinator.differs_in, ", "), Colour::yellow};
}

std::string coordinators_table(const protocol::CoordinatorList& list, Palette palette) {
  Table table{.headings = {"NAME", "STATE", "VERSION", "DUTIES", "CONFIGURATION"}};
  for (const protocol::Coordinator& each : list.coordinators) {
    table.rows.push_back(
        {each.name, each.online ? Cell("online", Colour::green) : Cell("offline", Colour::red),
         each.version, std::to_string(each.duties.size()), agreement_of(each)});
  }
  std::string text = table.text(palette);
  if (!list.differing_sections.empty()) {
    text += "\nGive every coordinator the same configuration and flags, and reload them.\n";
  }
  return text;
}

Result<ExitCode> list_coordinators(const FarmFlags& flags, Console& console) {
  KF_LET(auto farm, flags.connect());
  KF_LET(const auto list, farm.coordinators());
  console.report(list, coordinators_table(list, console.palette()));
  return ExitCode::success;
}

}  // namespace

Command coordinators_command() {
  const auto flags = std::make_shared<FarmFlags>();
  return {.name = "coordinators",
          .summary = "List the farm's coordinators, and where their configurations differ",
          .examples = {"coordinators", "coordinators --json"},
          .options = flags->options(),
          .action = action_of(list_coordinators, flags)};
}

}  // namespace kernelfarm::cli
