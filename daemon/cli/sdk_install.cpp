#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/config/config.hpp"
#include "kernelfarm/pipeline/pipeline.hpp"
#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/platform/machine.hpp"

#include "commands.hpp"
#include "replies.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct SdkInstallFlags {
  fs::path config_file;
  fs::path data_folder;
  std::string name;
  std::string version;
};

Result<protocol::Sdk> find_configured_sdk(const SdkInstallFlags& flags) {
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

Result<ExitCode> install_sdk(const SdkInstallFlags& flags, Console& console) {
  const platform::StopRequests stop;
  KF_LET(const auto sdk, find_configured_sdk(flags));
  KF_LET(const auto machine, pipeline::open_machine(flags.data_folder, 1));
  const auto show = [&](std::string_view bytes) { console.note_lines(bytes); };
  KF_LET(const auto installed, machine.sdks.provide(sdk, show, stop.token()));
  const InstalledSdkReply reply{.name = sdk.name,
                                .version = sdk.version,
                                .platform = sdk.platform,
                                .root = installed.root.string()};
  console.report(reply, reply.root + "\n");
  return ExitCode::success;
}

}  // namespace

Command sdk_install_command() {
  const auto flags = std::make_shared<SdkInstallFlags>();
  return {.name = "install",
          .summary = "Install an SDK on this machine, and print its root",
          .details = "A worker or `run` with the same data folder then finds it installed.",
          .examples = {"sdk install --config farm.yaml --data work hip 5.7.31921"},
          .options = {config_option(flags->config_file),
                      data_option(flags->data_folder, "Where clones, SDKs and builds stay"),
                      {.name = "NAME",
                       .help = "The SDK's name in the configuration",
                       .field = &flags->name,
                       .required = true},
                      {.name = "VERSION",
                       .help = "Its exact version",
                       .field = &flags->version,
                       .required = true}},
          .action = action_of(install_sdk, flags)};
}

}  // namespace kernelfarm::cli
