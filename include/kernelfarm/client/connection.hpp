#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "kernelfarm/net/http_client.hpp"

namespace kernelfarm::client {

/// Which of a farm's coordinators is in use. Calls stay with it until one of them fails.
struct Choice {
  std::atomic<std::size_t> index = 0;
  std::atomic<bool> has_answered = false;
};

/// Where the farm is, and who we are to it.
struct Farm {
  std::vector<std::string> urls;  ///< Coordinators that serve the same farm.
  std::string token;
  net::Trust trust;
  /// Shared by the copies, so that what one connection learns spares the others the wait.
  std::shared_ptr<Choice> choice = std::make_shared<Choice>();
};

/// Fails as `invalid_input` if no call to `farm` could ever be made.
Result<> check_farm(const Farm& farm);

using net::Answer;
using net::Call;

/// A kept-alive connection to the farm, for one thread at a time.
class Connection {
 public:
  explicit Connection(Farm farm);
  Connection(Connection&&) noexcept;
  ~Connection();

  /// A refusal comes back as the coordinator's own error. A fault of the network or of a proxy is
  /// `unreachable`, and the next URL is tried: at once if the call is safe to repeat or has an
  /// idempotency key, else by the next call. A stop ends the call at once as `cancelled`.
  Result<Answer> send(Call call, const std::stop_token& stop = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernelfarm::client
