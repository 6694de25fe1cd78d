#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/base/time.hpp"

namespace kernelfarm::coordinator {

/// Runs periodic work, each chore on a thread of its own, until it is destroyed.
class Chores {
 public:
  /// One round of a chore. It should return soon after a stop is requested.
  using Round = std::function<Result<>(const std::stop_token&)>;

  /// Repeats `round` on one coordinator of the farm at a time, pausing for `interval` in between.
  /// `name` follows "cannot" in the log, and is the same on every coordinator.
  void for_farm(std::string name, Duration interval, Round round);
  /// Likewise, whatever other coordinators do.
  void for_self(std::string name, Duration interval, Round round);

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace kernelfarm::coordinator
