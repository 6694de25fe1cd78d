#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <tuple>

#include "kernelfarm/platform/this_process.hpp"

#include "errno_posix.hpp"

namespace kernelfarm::platform {
namespace {

Result<pid_t> spawn_attached(std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) {
    pointers.push_back(argument.data());
  }
  pointers.push_back(nullptr);
  pid_t process = 0;
  const int reason =
      ::posix_spawnp(&process, pointers.front(), nullptr, nullptr, pointers.data(), environ);
  if (reason != 0) return os_error({reason, std::generic_category()}, "run " + arguments.front());
  return process;
}

}  // namespace

Result<fs::path> this_program() {
  std::error_code reason;
  fs::path program = fs::read_symlink("/proc/self/exe", reason);
  if (reason) return os_error(reason, "find this program's file");
  return program;
}

Result<Exit> run_attached(const std::vector<std::string>& arguments) {
  Result<pid_t> process = spawn_attached(arguments);
  if (!process) {
    // The shell runs a script that has no `#!`, and has its own words and codes for the rest.
    std::vector<std::string> through_shell{"/bin/sh", "-c", R"("$@")", "/bin/sh"};
    through_shell.insert(through_shell.end(), arguments.begin(), arguments.end());
    process = spawn_attached(std::move(through_shell));
  }
  if (!process) return process.error();

  int status = 0;
  rusage usage{};
  if (uninterrupted([&] { return ::wait4(*process, &status, 0, &usage); }) < 0) {
    return last_error("wait for", arguments.front());
  }
  Exit exit = WIFEXITED(status) ? Exit{.code = WEXITSTATUS(status)}
                                : Exit{.cause = Exit::Cause::signalled, .code = WTERMSIG(status)};
  exit.peak_memory_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) * kibibyte;
  return exit;
}

void write_standard(Stream stream, std::string_view bytes) {
  const int descriptor = stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
  while (!bytes.empty()) {
    const auto count =
        uninterrupted([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
    if (count <= 0) return;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void end_as(const Exit& exit) {
  if (exit.cause == Exit::Cause::signalled) {
    // A core file of ours would replace the command's.
    ::prctl(PR_SET_DUMPABLE, 0);
    std::ignore = ::signal(exit.code, SIG_DFL);
    std::ignore = ::raise(exit.code);
  }
  ::_exit(exit.cause == Exit::Cause::exited ? exit.code : 1);
}

}  // namespace kernelfarm::platform
