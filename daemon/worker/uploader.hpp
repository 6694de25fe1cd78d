#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "kernelfarm/client/worker_client.hpp"

#include "outage.hpp"
#include "spool.hpp"

namespace kernelfarm::worker {

/// Carries one spool to the coordinator as it grows, through any outage.
class Uploader {
 public:
  Uploader(client::Farm farm, protocol::AttemptId attempt, Spool& spool, std::stop_token stop);

  /// Returns once the coordinator has the outcome. Fails as `cancelled` after a stop, and with the
  /// refusal if the coordinator will not have it. Results that can never be delivered end the
  /// attempt as errored.
  Result<> run();

 private:
  Result<> follow_spool();
  Result<> send_log(std::uint64_t up_to);
  Result<> send_report();
  Result<> send_artifact(const protocol::Artifact& artifact);
  Result<> send_outcome(const protocol::Outcome& outcome);
  /// Repeats `call` until it succeeds, is refused for good, or is stopped.
  Result<> persist(const std::function<Result<>()>& call);

  client::WorkerClient client_;
  protocol::AttemptId attempt_;
  Spool& spool_;
  std::stop_token stop_;
  Outage outage_;
  Spool::Mark uploaded_;
};

}  // namespace kernelfarm::worker
