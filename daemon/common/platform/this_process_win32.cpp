#include <algorithm>
#include <cstdlib>

#include "kernelfarm/platform/this_process.hpp"

#include "calls_win32.hpp"
#include "windows_syntax.hpp"

namespace kernelfarm::platform {

Result<fs::path> this_program() {
  constexpr DWORD longest_path = 32'768;
  std::wstring program(longest_path, L'\0');
  program.resize(::GetModuleFileNameW(nullptr, program.data(), longest_path));
  if (program.empty()) return windows::last_error("find", "this program's file");
  return fs::path(windows::ordinary_path(windows::narrow(program)));
}

Result<Exit> run_attached(const std::vector<std::string>& arguments) {
  std::vector<std::string> words = arguments;
  std::ranges::replace(words.front(), '/', '\\');
  const std::wstring ending = windows::upper_cased(fs::path(words.front()).extension().native());
  const bool is_batch = ending == L".BAT" || ending == L".CMD";
  KF_LET(const auto text,
         is_batch ? windows::batch_command_line(words) : windows::command_line(words));
  std::wstring line = windows::widen(text);

  STARTUPINFOW startup{.cb = sizeof(STARTUPINFOW),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = ::GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = ::GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = ::GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION started{};
  if (!::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr,
                        nullptr, &startup, &started)) {
    return windows::last_error("run", words.front());
  }
  const windows::Handle process = windows::own(started.hProcess);
  const windows::Handle thread = windows::own(started.hThread);
  // This Job Object only measures. Without it the command runs all the same.
  const windows::Handle job = windows::own(::CreateJobObjectW(nullptr, nullptr));
  ::AssignProcessToJobObject(job.get(), process.get());
  ::ResumeThread(thread.get());
  ::WaitForSingleObject(process.get(), INFINITE);

  DWORD code = 1;
  ::GetExitCodeProcess(process.get(), &code);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION used{};
  if (job) {
    ::QueryInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &used, sizeof used,
                                nullptr);
  }
  return Exit{.code = static_cast<int>(code), .peak_memory_bytes = used.PeakJobMemoryUsed};
}

void write_standard(Stream stream, std::string_view bytes) {
  HANDLE handle = ::GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), mebibyte));
    if (!::WriteFile(handle, bytes.data(), size, &count, nullptr) || count == 0) return;
  }
}

void end_as(const Exit& exit) {
  std::_Exit(exit.cause == Exit::Cause::exited ? exit.code : 1);
}

}  // namespace kernelfarm::platform
