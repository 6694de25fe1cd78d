#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "kernelfarm/base/time.hpp"
#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/platform/service.hpp"

#include "grammar/command.hpp"

namespace kernelfarm::cli {

/// The flags that both daemons have.
struct DaemonFlags {
  bool verbose = false;
  fs::path flags_file;
  /// Set in a Windows service, which brings its own log and requests to stop.
  const platform::ServiceHost* host = nullptr;

  /// `own` and these flags, each of which its variable or the flags file may also set.
  Options options_with(Options own);
};

/// A running daemon, as whoever started it sees it. Thread-safe.
class Daemon {
 public:
  explicit Daemon(std::stop_token stop, std::function<void()> on_started = {});

  [[nodiscard]] const std::stop_token& stop() const { return stop_; }
  /// One line on what the daemon does. The first also says that it has started.
  void set_status(std::string_view status);
  /// Feeds the watchdog for `duration`. A daemon that hangs fails to call again, and is restarted.
  void stay_alive_for(Duration duration);
  /// Until a stop is requested, calls `reload` at each request for one.
  void serve_reloads(const std::function<void()>& reload) const;

 private:
  void feed_watchdog(Duration interval, const std::stop_token& finished);

  std::stop_token stop_;
  std::function<void()> on_started_;
  std::mutex mutex_;
  std::string status_;
  Stopwatch age_;
  Duration alive_until_{0};  ///< An age.
  std::jthread watchdog_;
};

enum class Reloading { unsupported, on_request };

/// Sets up logging and signals, and runs `serve`, which returns once its daemon is asked to stop.
Result<ExitCode> run_daemon(const DaemonFlags& flags, Reloading reloading,
                            const std::function<Result<>(Daemon&)>& serve,
                            platform::StopRules stop_rules = {});

}  // namespace kernelfarm::cli
