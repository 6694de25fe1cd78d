#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/platform/startup.hpp"

#include "calls_win32.hpp"
#include "system.hpp"

// It needs windows.h first.
#include <shellapi.h>

namespace kernelfarm::platform {
namespace {

/// The code page belongs to the console, which outlives this process.
class Utf8Console {
 public:
  Utf8Console() { ::SetConsoleOutputCP(CP_UTF8); }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;
  ~Utf8Console() { ::SetConsoleOutputCP(previous_); }

 private:
  UINT previous_ = ::GetConsoleOutputCP();
};

/// Windows passes a console's handler nothing by which it could find its owner.
struct ConsoleListener {
  std::mutex mutex;
  std::stop_source requests;
};

ConsoleListener& console_listener() {
  static ConsoleListener listener;
  return listener;
}

BOOL WINAPI on_console_event(DWORD event) {
  // Only services get these two, and they take their orders from the service manager.
  if (event == CTRL_LOGOFF_EVENT || event == CTRL_SHUTDOWN_EVENT) return FALSE;
  std::unique_lock lock(console_listener().mutex);
  std::stop_source requests = console_listener().requests;
  lock.unlock();
  if (!requests.request_stop()) return FALSE;
  // Returning from this event ends the process, while waiting leaves it a few seconds to stop.
  if (event == CTRL_CLOSE_EVENT) ::Sleep(INFINITE);
  return TRUE;
}

}  // namespace

std::vector<std::string> start_up(int /*count*/, char** /*arguments*/) {
  static const Utf8Console console;
  for (std::FILE* stream : {stdin, stdout, stderr}) {
    if (::_fileno(stream) >= 0) ::_setmode(::_fileno(stream), _O_BINARY);
  }
  // Children inherit this, so one that lacks a DLL fails rather than waits for a click.
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);

  int count = 0;
  const std::shared_ptr<wchar_t*> wide(::CommandLineToArgvW(::GetCommandLineW(), &count),
                                       ::LocalFree);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i)
    arguments.push_back(windows::narrow(wide.get()[i]));
  return arguments;
}

std::optional<int> terminal_width(Stream stream) {
  HANDLE console = ::GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!::GetConsoleMode(console, &mode) ||
      !::SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) ||
      !::GetConsoleScreenBufferInfo(console, &screen)) {
    return std::nullopt;
  }
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

Result<std::size_t> system::read_standard_input(std::span<char> buffer) {
  DWORD count = 0;
  if (!::ReadFile(::GetStdHandle(STD_INPUT_HANDLE), buffer.data(),
                  static_cast<DWORD>(buffer.size()), &count, nullptr) &&
      ::GetLastError() != ERROR_BROKEN_PIPE) {
    return windows::last_error("read", "standard input");
  }
  return count;
}

struct StopRequests::State {
  std::stop_source requests;
};

StopRequests::StopRequests(StopRules /*rules*/) : state_(std::make_unique<State>()) {
  const std::scoped_lock lock(console_listener().mutex);
  console_listener().requests = state_->requests;
  ::SetConsoleCtrlHandler(on_console_event, TRUE);
}

StopRequests::~StopRequests() {
  ::SetConsoleCtrlHandler(on_console_event, FALSE);
}

std::stop_token StopRequests::token() const {
  return state_->requests.get_token();
}

}  // namespace kernelfarm::platform
