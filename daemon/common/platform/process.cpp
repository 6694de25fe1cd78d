#include "kernelfarm/platform/process.hpp"

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/path.hpp"

#include "system.hpp"

namespace kernelfarm::platform {

Environment minimal_environment() {
  Environment all = current_environment();
  Environment kept;
  for (const auto& name : system::essential_variables())
    kept.insert(all.extract(name));
  return kept;
}

std::optional<fs::path> find_program(std::string_view name, const Environment& environment) {
  if (fs::path(name).has_parent_path()) return system::as_program(name);
  const auto path = environment.find("PATH");
  if (path == environment.end()) return std::nullopt;
  for (const auto& folder : split(path->second, path_list_separator())) {
    if (auto program = system::as_program(fs::path(folder) / name)) return program;
  }
  return std::nullopt;
}

std::string Exit::describe() const {
  switch (cause) {
    case Cause::exited:
      return fmt::format("exited with code {}", code);
    case Cause::signalled:
      return fmt::format("was killed by signal {}", code);
    case Cause::timed_out:
      return "timed out";
    case Cause::cancelled:
      break;
  }
  return "was cancelled";
}

Result<Exit> run(const Command& command,
                 const std::function<void(Stream, std::string_view)>& on_output,
                 const std::stop_token& stop) {
  if (command.arguments.empty()) return fail(ErrorCode::internal, "a command names no program");
  if (stop.stop_requested()) return Exit{.cause = Exit::Cause::cancelled};

  const std::string& name = command.arguments.front();
  const bool is_path = fs::path(name).has_parent_path();
  const auto program =
      find_program(is_path ? (command.directory / name).string() : name, command.environment);
  if (!program && is_path) {
    return fail(ErrorCode::not_found, "cannot run {}: it is missing or not executable", name);
  }
  if (!program) {
    return fail(ErrorCode::not_found, "cannot run {}: it is not on the PATH", name)
        .with_hint(fmt::format("Install {} on this machine.", name));
  }
  std::error_code reason;
  const fs::path absolute = absolute_path(*program, reason);
  if (reason) return os_error(reason, "run " + name);
  return system::run_program(absolute, command, on_output, stop);
}

Result<Captured> capture(Command command, const std::stop_token& stop) {
  constexpr std::size_t limit = 16 * mebibyte;
  command.separate_streams = true;
  Captured captured;
  const auto keep = [&](Stream stream, std::string_view bytes) {
    std::string& kept = stream == Stream::output ? captured.output : captured.error;
    kept += bytes.substr(0, limit - kept.size());
  };
  KF_LET(captured.exit, run(command, keep, stop));
  return captured;
}

}  // namespace kernelfarm::platform
