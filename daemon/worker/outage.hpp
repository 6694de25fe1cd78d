#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/base/time.hpp"

namespace kernelfarm::worker {

/// Whether the coordinator may yet accept the same request, unchanged.
bool may_pass(const Error& error);

/// Paces the retries of one activity, and logs each outage once.
class Outage {
 public:
  static constexpr Duration longest_pause = std::chrono::seconds(5);

  /// `activity` completes "cannot …".
  explicit Outage(std::string activity);

  /// Notes a failure and pauses. False as soon as a stop is requested.
  bool wait_out(const Error& error, const std::stop_token& stop, Duration at_most = longest_pause);
  /// Notes a success.
  void end();

 private:
  std::string activity_;
  Backoff backoff_{std::chrono::milliseconds(50), longest_pause};
  std::optional<Stopwatch> since_;
};

}  // namespace kernelfarm::worker
