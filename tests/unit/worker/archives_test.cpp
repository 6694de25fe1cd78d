#include "archives.hpp"

#include <atomic>
#include <string>
#include <utility>

#include "kernelfarm/net/server.hpp"

#include "support/support.hpp"

namespace kernelfarm::worker {
namespace {

TEST(Archives, GiveEachByteOnceWhenTheFirstTransferBreaks) {
  const std::string archive = std::string(200'000, 'a') + std::string(200'000, 'b');
  std::atomic<int> requests = 0;
  const auto handle = [&](const net::Request&) -> net::Reply {
    if (requests++ > 0) return net::Response{.body = archive};
    const auto breaking = [&archive, sent = false]() mutable -> Result<std::string_view> {
      if (std::exchange(sent, true)) return fail(ErrorCode::io, "broken");
      return std::string_view(archive).substr(0, 300'000);
    };
    return net::Response{.body = net::StreamedBody{.size = archive.size(), .source = breaking}};
  };
  const auto render_error = [](const Error&) { return net::Response{.status = 500}; };
  const auto server =
      test::must(net::Server::start({.handle = handle, .render_error = render_error}));

  std::string received;
  const auto sink = [&](std::string_view bytes) -> Result<> {
    received += bytes;
    return {};
  };
  ASSERT_TRUE(archives_of({.urls = {server->url()}})({.sha256 = "00"}, sink, {}).ok());
  EXPECT_EQ(requests, 2);
  EXPECT_TRUE(received == archive);
}

}  // namespace
}  // namespace kernelfarm::worker
