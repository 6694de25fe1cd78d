#include "outage.hpp"

#include <algorithm>
#include <utility>

#include "kernelfarm/base/log.hpp"

namespace kernelfarm::worker {

bool may_pass(const Error& error) {
  switch (error.code) {
    case ErrorCode::unreachable:
    case ErrorCode::timed_out:
    case ErrorCode::too_many_requests:
    case ErrorCode::disk_full:
    case ErrorCode::io:
    case ErrorCode::internal:
      return true;
    default:
      return false;
  }
}

Outage::Outage(std::string activity) : activity_(std::move(activity)) {}

bool Outage::wait_out(const Error& error, const std::stop_token& stop, Duration at_most) {
  if (stop.stop_requested()) return false;
  if (!since_) {
    log::warning("cannot {}, and will keep trying: {}", activity_, error.text());
    since_ = Stopwatch{};
  }
  return sleep_for(std::min(backoff_.next(), at_most), stop);
}

void Outage::end() {
  if (!since_) return;
  log::info("able to {} after {}", activity_, format_duration(since_->elapsed()));
  since_.reset();
  backoff_.reset();
}

}  // namespace kernelfarm::worker
