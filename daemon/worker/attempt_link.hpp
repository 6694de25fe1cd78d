#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernelfarm/base/time.hpp"
#include "kernelfarm/client/worker_client.hpp"

#include "spool.hpp"

namespace kernelfarm::worker {

/// A running attempt's way to the coordinator, for the many threads of its build.
class AttemptLink {
 public:
  AttemptLink(client::Farm farm, protocol::AttemptId id, const Spool& spool);

  [[nodiscard]] protocol::AttemptId id() const { return id_; }
  /// The latest, which the coordinator may not have yet.
  [[nodiscard]] protocol::Report report() const { return spool_.report(); }

  /// Lends `use` a client that no other thread has. For some seconds after a call has waited in
  /// vain, this fails at once as `unreachable`, so that a build does not wait for each in turn.
  template <class Use>
  std::invoke_result_t<Use, client::WorkerClient&> with_client(const Use& use) {
    KF_LET(auto borrowed, borrow());
    const Stopwatch taken;
    auto outcome = use(*borrowed);
    if (outcome.failed_with(ErrorCode::unreachable)) note_unreachable(taken.elapsed());
    take_back(std::move(borrowed));
    return outcome;
  }

 private:
  Result<std::unique_ptr<client::WorkerClient>> borrow();
  void take_back(std::unique_ptr<client::WorkerClient> client);
  void note_unreachable(Duration waited);

  client::Farm farm_;
  protocol::AttemptId id_;
  const Spool& spool_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<client::WorkerClient>> idle_;
  std::optional<Stopwatch> since_silence_;
};

}  // namespace kernelfarm::worker
