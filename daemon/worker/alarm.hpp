#pragma once

#include <functional>
#include <stop_token>
#include <thread>
#include <utility>

#include "kernelfarm/base/time.hpp"

namespace kernelfarm::worker {

/// Calls `ring` on a thread of its own after `delay`, unless it is destroyed first.
class Alarm {
 public:
  Alarm(Duration delay, std::function<void()> ring)
      : thread_([delay, ring = std::move(ring)](const std::stop_token& destroyed) {
          if (sleep_for(delay, destroyed)) ring();
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace kernelfarm::worker
