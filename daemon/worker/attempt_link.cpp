#include "attempt_link.hpp"

#include <chrono>

namespace kernelfarm::worker {
namespace {

/// A quicker refusal costs the next call nothing.
constexpr Duration costly_silence = std::chrono::seconds(2);
constexpr Duration rest_after_silence = std::chrono::seconds(15);

}  // namespace

AttemptLink::AttemptLink(client::Farm farm, protocol::AttemptId id, const Spool& spool)
    : farm_(std::move(farm)), id_(id), spool_(spool) {}

Result<std::unique_ptr<client::WorkerClient>> AttemptLink::borrow() {
  const std::scoped_lock lock(mutex_);
  if (since_silence_ && since_silence_->elapsed() < rest_after_silence) {
    return fail(ErrorCode::unreachable, "the coordinator did not answer a moment ago");
  }
  if (idle_.empty()) return std::make_unique<client::WorkerClient>(farm_);
  auto client = std::move(idle_.back());
  idle_.pop_back();
  return client;
}

void AttemptLink::take_back(std::unique_ptr<client::WorkerClient> client) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(client));
}

void AttemptLink::note_unreachable(Duration waited) {
  const std::scoped_lock lock(mutex_);
  if (waited >= costly_silence) since_silence_ = Stopwatch();
}

}  // namespace kernelfarm::worker
