#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <ctime>

#include "kernelfarm/base/log.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/service_manager.hpp"

#include "errno_posix.hpp"

namespace kernelfarm::platform {
namespace {

std::string_view manager_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

sigset_t reload_signals() {
  sigset_t signals{};
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGHUP);
  return signals;
}

}  // namespace

void notify_service_manager(std::string_view assignments) {
  const std::string_view path = manager_variable("NOTIFY_SOCKET");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  if (path.starts_with('@')) address.sun_path[0] = '\0';  // The abstract namespace.
  const auto length = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size());

  const int sender = ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const auto send = [&] {
    return ::sendto(sender, assignments.data(), assignments.size(), MSG_NOSIGNAL,
                    reinterpret_cast<const sockaddr*>(&address), length);
  };
  if (sender < 0 || uninterrupted(send) < 0) {
    log::warning("{}", last_error("notify", "the service manager").text());
  }
  if (sender >= 0) ::close(sender);
}

std::optional<Duration> watchdog_timeout() {
  const auto watched = parse_number<pid_t>(manager_variable("WATCHDOG_PID"));
  const auto microseconds = parse_number<std::int64_t>(manager_variable("WATCHDOG_USEC"));
  if (!microseconds || (watched && *watched != ::getpid())) return std::nullopt;
  return Duration(*microseconds / 1000);
}

bool standard_error_is_journal() {
  struct stat status{};
  return ::fstat(STDERR_FILENO, &status) == 0 &&
         manager_variable("JOURNAL_STREAM") == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

void accept_reload_requests() {
  const sigset_t signals = reload_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

bool take_reload_request() {
  const sigset_t signals = reload_signals();
  const timespec no_wait{};
  return ::sigtimedwait(&signals, nullptr, &no_wait) == SIGHUP;
}

}  // namespace kernelfarm::platform
