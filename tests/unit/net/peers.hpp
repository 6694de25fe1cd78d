#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kernelfarm/net/http_client.hpp"
#include "kernelfarm/net/server.hpp"

namespace kernelfarm::test {

/// A server on loopback that sends an error as "code: message", with status 500 or 400.
std::unique_ptr<net::Server> serve(net::ServerOptions options);

net::HttpClient client_of(const net::Server& server);

/// `size` bytes, in pieces. `*given` counts them.
net::StreamedBody streamed_zeros(std::uint64_t size, std::uint64_t* given = nullptr);

/// A client that says exactly the bytes that the test gives it.
class RawClient {
 public:
  explicit RawClient(const net::Server& server);
  ~RawClient();

  void say(std::string_view bytes);
  /// All that has come, once it holds `text`, or else once the server hangs up.
  std::string hear(std::string_view text = "never said");

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernelfarm::test
