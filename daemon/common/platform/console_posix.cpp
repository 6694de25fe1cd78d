#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

#include "kernelfarm/platform/console.hpp"

#include "errno_posix.hpp"
#include "system.hpp"

namespace kernelfarm::platform {

std::optional<int> terminal_width(Stream stream) {
  const char* kind = std::getenv("TERM");
  if (kind != nullptr && std::string_view(kind) == "dumb") return std::nullopt;
  winsize size{};
  if (::ioctl(stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &size) != 0) {
    return std::nullopt;
  }
  return size.ws_col == 0 ? 80 : size.ws_col;
}

Result<std::size_t> system::read_standard_input(std::span<char> buffer) {
  const auto count =
      uninterrupted([&] { return ::read(STDIN_FILENO, buffer.data(), buffer.size()); });
  if (count < 0) return last_error("read", "standard input");
  return static_cast<std::size_t>(count);
}

/// Every thread blocks the signals, and one waits for them, so no code runs inside a handler.
struct StopRequests::State {
  std::stop_source requests;
  sigset_t signals{};
  sigset_t previous_mask{};
  std::jthread listener;

  void listen(StopRules rules, const std::stop_token& finished) {
    int number = 0;
    bool was_told = false;
    while (::sigwait(&signals, &number) == 0 && !finished.stop_requested()) {
      const bool insists = number == SIGINT || (number == SIGTERM && !rules.bears_repeated_term);
      if (insists && std::exchange(was_told, true)) std::_Exit(128 + number);
      requests.request_stop();
    }
  }
};

StopRequests::StopRequests(StopRules rules) : state_(std::make_unique<State>()) {
  ::sigemptyset(&state_->signals);
  ::sigaddset(&state_->signals, SIGINT);
  ::sigaddset(&state_->signals, SIGTERM);
  if (rules.takes_notice) ::sigaddset(&state_->signals, SIGUSR1);
  ::pthread_sigmask(SIG_BLOCK, &state_->signals, &state_->previous_mask);
  state_->listener = std::jthread(
      [this, rules](const std::stop_token& finished) { state_->listen(rules, finished); });
}

StopRequests::~StopRequests() {
  state_->listener.request_stop();
  ::pthread_kill(state_->listener.native_handle(), SIGINT);
  state_->listener.join();
  ::pthread_sigmask(SIG_SETMASK, &state_->previous_mask, nullptr);
}

std::stop_token StopRequests::token() const {
  return state_->requests.get_token();
}

}  // namespace kernelfarm::platform
