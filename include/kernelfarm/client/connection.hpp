#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "kernelfarm/base/time.hpp"
#include "kernelfarm/net/http.hpp"

namespace kernelfarm::client {

/// Where the farm is, and who we are to it.
struct Farm {
  std::vector<std::string> urls;  ///< Coordinators that serve the same farm.
  std::string token;
};

struct Call {
  std::string method = "GET";
  std::string path;  ///< "/api/v1/jobs", already encoded.
  net::Query query;
  net::Headers headers;
  std::variant<std::string, net::StreamedBody> body;
  ByteSink sink;  ///< If set, takes a successful reply's body in place of `Answer::body`.
  Duration patience = std::chrono::seconds(30);  ///< The longest silence on the wire.
};

struct Answer {
  net::Headers headers;
  std::string body;
};

/// A kept-alive connection to the farm, for one thread at a time.
class Connection {
 public:
  explicit Connection(Farm farm);
  Connection(Connection&&) noexcept;
  ~Connection();

  /// A refusal comes back as the coordinator's own error. A fault of the network or of a proxy is
  /// `unreachable`, and the next URL is tried. A stop ends the call at once as `cancelled`.
  Result<Answer> send(Call call, const std::stop_token& stop = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernelfarm::client
