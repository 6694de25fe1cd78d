#include "shell.hpp"

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/folder.hpp"
#include "kernelfarm/platform/machine.hpp"

namespace kernelfarm::worker {
namespace {

/// Left to itself, PowerShell exits with 0 after a cmdlet's error or a program's failure.
constexpr std::string_view powershell_launcher = R"ps(
$ErrorActionPreference = 'Stop'
try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch { }
$global:LASTEXITCODE = 0
& (Join-Path $PSScriptRoot 'script.ps1') | Out-Default
exit $LASTEXITCODE
)ps";

Result<std::vector<std::string>> save_script(const std::string& shell, const std::string& script,
                                             const fs::path& folder) {
  using Words = std::vector<std::string>;
  if (shell == "pwsh" || shell == "powershell") {
    const fs::path launcher = folder / "launch.ps1";
    // Windows PowerShell takes a file for UTF-8 only if it has the mark.
    KF_TRY(platform::write_file(folder / "script.ps1", "\xEF\xBB\xBF" + script));
    KF_TRY(platform::write_file(launcher, powershell_launcher));
    return Words{shell,    "-NoProfile", "-NonInteractive", "-ExecutionPolicy",
                 "Bypass", "-File",      launcher.string()};
  }
  if (shell == "cmd") {
    const fs::path file = folder / "script.cmd";
    KF_TRY(platform::write_file(file, replace_all("@echo off\n" + script, "\n", "\r\n")));
    return Words{file.string()};
  }
  const fs::path file = folder / "script.sh";
  KF_TRY(platform::write_file(file, script));
  return Words{shell, file.string()};
}

}  // namespace

Result<platform::Command> shell_command(const protocol::ScriptOrder& order,
                                        const fs::path& folder) {
  const std::string shell = order.shell.value_or(platform::on_windows() ? "pwsh" : "sh");
  if (shell == "cmd" && !platform::on_windows()) {
    return fail(ErrorCode::not_found, "only Windows has cmd");
  }
  KF_TRY(platform::create_folders(folder, platform::Access::owner_only));
  platform::Command command{.directory = folder,
                            .environment = platform::current_environment(),
                            .timeout = std::chrono::seconds(order.timeout_seconds),
                            .separate_streams = true};
  command.environment["NO_COLOR"] = "1";
  KF_LET(command.arguments, save_script(shell, order.script, folder));
  return command;
}

}  // namespace kernelfarm::worker
