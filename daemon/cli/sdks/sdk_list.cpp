#include <algorithm>
#include <memory>
#include <set>
#include <string>

#include "kernelfarm/base/enum_names.hpp"
#include "kernelfarm/base/text.hpp"

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

std::string releases_of(const protocol::ListedSdk& sdk) {
  if (sdk.origin == protocol::SdkOrigin::configuration) return "everywhere";
  return sdk.service_env_ids.empty() ? "nowhere" : join(sdk.service_env_ids, ",");
}

Cell install_cell(const protocol::ListedSdk& sdk, const std::string& worker) {
  using protocol::InstallState;
  const auto install = std::ranges::find(sdk.workers, worker, &protocol::Install::worker);
  if (install == sdk.workers.end()) return {"-", Colour::dim};
  if (install->state == InstallState::installed) return {name_of(install->state), Colour::green};
  return {name_of(install->state),
          install->state == InstallState::failed ? Colour::red : Colour::yellow};
}

std::string sdk_matrix(const protocol::SdkList& list, Palette palette) {
  if (list.sdks.empty()) return "The farm has no SDKs. Add one with `kernelfarm sdk add`.\n";
  std::set<std::string> workers;
  std::string failures;
  for (const protocol::ListedSdk& sdk : list.sdks) {
    for (const protocol::ListedInstall& install : sdk.workers) {
      workers.insert(install.worker);
      if (install.state != protocol::InstallState::failed) continue;
      failures += fmt::format("{} {} failed on {}: {}\n", sdk.name, sdk.version, install.worker,
                              printable(install.message.value_or("")));
    }
  }
  Table table{.headings = {"SDK", "VERSION", "PLATFORM", "RELEASED"}};
  table.headings.insert(table.headings.end(), workers.begin(), workers.end());
  for (const protocol::ListedSdk& sdk : list.sdks) {
    Row& row = table.rows.emplace_back(Row{sdk.name, sdk.version, sdk.platform, releases_of(sdk)});
    for (const std::string& worker : workers) {
      row.push_back(install_cell(sdk, worker));
    }
  }
  return table.text(palette) + failures;
}

Result<ExitCode> list_sdks(const FarmFlags& flags, Console& console) {
  KF_LET(auto farm, flags.connect());
  KF_LET(const protocol::SdkList list, farm.sdks());
  console.report(list, sdk_matrix(list, console.palette()));
  return ExitCode::success;
}

}  // namespace

Command sdk_list_command() {
  const auto flags = std::make_shared<FarmFlags>();
  return {.name = "list",
          .summary = "Show the farm's SDKs, where each is released, and which workers have it",
          .examples = {"sdk list"},
          .options = flags->options(),
          .action = action_of(list_sdks, flags)};
}

}  // namespace kernelfarm::cli
