#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/config/config.hpp"
#include "kernelfarm/pipeline/pipeline.hpp"
#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/platform/machine.hpp"
#include "kernelfarm/protocol/sdk_source.hpp"

#include "commands.hpp"
#include "local_sdks.hpp"
#include "replies.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

Result<protocol::Sdk> find_configured_sdk(const LocalSdkFlags& flags) {
  KF_LET(const auto configuration, config::load(flags.config_file));
  const std::string here = platform::this_platform();
  std::set<std::string> names;
  std::vector<std::string> versions;
  for (const protocol::Sdk& sdk : configuration.sdks) {
    names.insert(sdk.name);
    if (sdk.name != flags.name || sdk.platform != here) continue;
    if (sdk.version == flags.version) return sdk;
    versions.push_back(sdk.version);
  }
  const Error error = fail(ErrorCode::not_found, "{} has no SDK `{:.100} {:.100}` for {}",
                           flags.config_file.string(), flags.name, flags.version, here);
  if (!versions.empty()) return error.with_hint(fmt::format("It has: {}.", join(versions, ", ")));
  if (names.empty() || names.contains(flags.name)) return error.with_hint("Add it under `sdks`.");
  return error.with_hint(suggest(flags.name, {names.begin(), names.end()}));
}

Result<sdk::Store> store_to_install(const LocalSdkFlags& flags, const protocol::Sdk& sdk) {
  if (flags.shared_folder.empty()) {
    KF_LET(auto machine, pipeline::open_machine(flags.data_folder, 1));
    return std::move(machine.sdks);
  }
  if (protocol::is_outside_store(sdk)) {
    return fail(ErrorCode::invalid_input, "{} {} is used where it lies, so no store can share it",
                sdk.name, sdk.version)
        .with_hint("Each worker finds it for itself. To try that here, give --data.");
  }
  return sdk::Store::open_shared(flags.shared_folder);
}

Result<ExitCode> install_sdk(const LocalSdkFlags& flags, Console& console) {
  const platform::StopRequests stop;
  KF_TRY(flags.given_folder());
  KF_LET(const auto sdk, find_configured_sdk(flags));
  KF_LET(const auto store, store_to_install(flags, sdk));
  const auto show = [&](std::string_view bytes) { console.note_lines(bytes); };
  KF_LET(const auto installed, store.provide(sdk, show, stop.token()));
  const InstalledSdkReply reply{.name = sdk.name,
                                .version = sdk.version,
                                .platform = sdk.platform,
                                .root = installed.root.string()};
  console.report(reply, reply.root + "\n");
  return ExitCode::success;
}

}  // namespace

Command sdk_install_command() {
  const auto flags = std::make_shared<LocalSdkFlags>();
  Options options = flags->folder_options() + flags->name_options(true);
  options.front() = config_option(flags->config_file);
  return {.name = "install",
          .summary = "Install an SDK on this machine, and print its root",
          .details = "A worker or `run` with the same folder then finds it installed.",
          .examples = {"sdk install --config farm.yaml --data work hip 5.7.31921"},
          .options = options,
          .action = action_of(install_sdk, flags)};
}

}  // namespace kernelfarm::cli
