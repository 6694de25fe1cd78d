#include <memory>

#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/platform/machine.hpp"
#include "kernelfarm/protocol/names.hpp"
#include "kernelfarm/sdk/exports.hpp"

#include "commands.hpp"
#include "local_sdks.hpp"
#include "sdk_replies.hpp"

namespace kernelfarm::cli {
namespace {

struct SdkExportFlags {
  LocalSdkFlags local;
  std::string shell = platform::on_windows() ? "pwsh" : "sh";
  fs::path out;
};

Result<sdk::Installed> installed_sdk_in(const LocalSdkFlags& flags) {
  const platform::StopRequests stop;
  KF_LET(const auto store, flags.open_store());
  KF_LET(const auto selected, flags.select_from(store));
  return store.provide(selected.front(), [](std::string_view) {}, stop.token());
}

Result<ExitCode> print_sdk_env(const SdkExportFlags& flags, Console& console) {
  KF_LET(const auto installed, installed_sdk_in(flags.local));
  KF_LET(const auto exports, sdk::exports_of(installed));
  console.report(
      SdkEnvReply{.root = installed.root.string(), .env = exports.env, .prepend = exports.prepend},
      flags.shell == "sh" ? sdk::as_sh(exports) : sdk::as_pwsh(exports));
  return ExitCode::success;
}

Result<ExitCode> write_sdk_module(const SdkExportFlags& flags, Console& console) {
  KF_LET(const auto installed, installed_sdk_in(flags.local));
  KF_LET(auto exports, sdk::exports_of(installed));
  const protocol::Sdk& described = installed.sdk;
  const fs::path modulefile = flags.out / "modulefiles" / described.name / described.version;
  const fs::path pc_folder = flags.out / "pkgconfig" / described.name / described.version;
  const fs::path pc_file = pc_folder / (described.name + ".pc");
  exports.prepend["PKG_CONFIG_PATH"].push_back(pc_folder.string());
  exports.prepend["CMAKE_PREFIX_PATH"].push_back(installed.root.string());
  KF_TRY(platform::write_file(pc_file, sdk::pkg_config_file(installed)));
  KF_TRY(platform::write_file(modulefile, sdk::as_modulefile(exports, described)));
  console.report(
      SdkModuleReply{.modulefile = modulefile.string(), .pkg_config_file = pc_file.string()},
      fmt::format("{}\n{}\n", modulefile.string(), pc_file.string()));
  return ExitCode::success;
}

}  // namespace

Command sdk_env_command() {
  const auto flags = std::make_shared<SdkExportFlags>();
  const Option shell{.name = "--shell",
                     .value = "SHELL",
                     .help = "The language to print",
                     .field = &flags->shell,
                     .choices = {"sh", "pwsh"}};
  return {
      .name = "env",
      .summary = "Print the commands that give a shell an installed SDK",
      .details = "Without --config, the SDK's declared variables are left out.",
      .examples = {"sdk env --config farm.yaml --data work hip 5.7.31921"},
      .options = flags->local.folder_options() + Options{shell} + flags->local.name_options(true),
      .action = action_of(print_sdk_env, flags)};
}

Command sdk_module_command() {
  const auto flags = std::make_shared<SdkExportFlags>();
  const Option out{.name = "--out",
                   .value = "DIR",
                   .help = "Where to write modulefiles/ and pkgconfig/",
                   .field = &flags->out,
                   .required = true,
                   .is_folder = true};
  return {.name = "module",
          .summary = "Write a modulefile and a pkg-config file for an installed SDK",
          .details = "After `module use DIR/modulefiles`, `module load NAME/VERSION` loads it.",
          .examples = {"sdk module --config farm.yaml --data work --out /opt/site hip 5.7.31921"},
          .options = flags->local.folder_options() + Options{out} + flags->local.name_options(true),
          .action = action_of(write_sdk_module, flags)};
}

}  // namespace kernelfarm::cli
