#include "kernelfarm/pipeline/admission.hpp"

#include <condition_variable>
#include <mutex>
#include <set>

#include "kernelfarm/pipeline/seating.hpp"

namespace kernelfarm::pipeline {

struct Admission::State : std::enable_shared_from_this<State> {
  State(int cores, std::uint64_t memory) : memory_bytes(memory), seating(cores, memory) {}

  /// Joins the line, and stays in it for as long as `wait(lock, is_admitted)` lasts.
  template <class Wait>
  Seat queue(const Need& need, Wait wait) {
    std::unique_lock lock(mutex);
    const Seating::Ticket ticket = seating.arrive(need);
    admit();
    wait(lock, [&] { return admitted.contains(ticket); });
    if (!admitted.contains(ticket)) {
      leave(ticket);
      return nullptr;
    }
    lock.unlock();
    return {this, [state = shared_from_this(), ticket](const void* /*seat*/) {
              const std::scoped_lock leaving(state->mutex);
              state->leave(ticket);
            }};
  }

  void admit() {
    const auto tickets = seating.admit();
    admitted.insert(tickets.begin(), tickets.end());
    if (!tickets.empty()) changed.notify_all();
  }

  void leave(Seating::Ticket ticket) {
    admitted.erase(ticket);
    seating.leave(ticket);
    admit();
  }

  std::uint64_t memory_bytes;
  std::mutex mutex;
  std::condition_variable_any changed;
  Seating seating;
  std::set<Seating::Ticket> admitted;
};

Admission::Admission(int cores, std::uint64_t memory_bytes)
    : state_(std::make_shared<State>(cores, memory_bytes)) {}

Admission::~Admission() = default;

Admission::Seat Admission::take(const Need& need, const std::stop_token& stop) {
  if (stop.stop_requested()) return nullptr;
  return state_->queue(
      need, [&](auto& lock, auto is_admitted) { state_->changed.wait(lock, stop, is_admitted); });
}

Admission::Seat Admission::try_take(const Need& need) {
  return state_->queue(need, [](auto& /*lock*/, auto /*is_admitted*/) {});
}

std::uint64_t Admission::memory_bytes() const {
  return state_->memory_bytes;
}

}  // namespace kernelfarm::pipeline
