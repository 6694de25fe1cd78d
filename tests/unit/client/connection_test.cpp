#include "kernelfarm/client/connection.hpp"

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/net/server.hpp"
#include "kernelfarm/protocol/json.hpp"

#include "support/support.hpp"

namespace kernelfarm::client {
namespace {

using test::FailsWith;
using test::must;

std::unique_ptr<net::Server> answering(int status, const std::string& body) {
  const auto handle = [=](const net::Request&) {
    return net::Response{.status = status, .body = body};
  };
  return must(net::Server::start({.handle = handle, .threads = 1}));
}

TEST(Connection, SendsItsTokenBelowTheUrlsPrefix) {
  const auto echo = [](const net::Request& request) {
    return net::Response{.body =
                             join(request.path, "/") + " " + request.headers.at("authorization")};
  };
  const auto server = must(net::Server::start({.handle = echo}));
  Connection connection({.urls = {server->url() + "/farm/"}, .token = " abc\r\n"});
  EXPECT_EQ(must(connection.send({.path = "/healthz"})).body, "farm/healthz Bearer abc");
}

TEST(Connection, GivesTheCoordinatorsOwnRefusalAndTriesNoOther) {
  const Error error = fail(ErrorCode::stale_attempt, "too late").with_hint("Stop.");
  const auto first = answering(409, protocol::to_json(protocol::ErrorReply{error}));
  const auto second = answering(200, "");
  Connection connection({.urls = {first->url(), second->url()}});
  EXPECT_THAT(connection.send({.path = "/"}), FailsWith(ErrorCode::stale_attempt, error.text()));
}

TEST(Connection, FailsOverPastADeadCoordinatorAndAProxysError) {
  auto dead = answering(200, "dead");
  const auto proxy = answering(502, "<html>Bad Gateway</html>");
  const auto alive = answering(200, "alive");
  Connection connection({.urls = {dead->url(), proxy->url(), alive->url()}});
  dead.reset();
  EXPECT_EQ(must(connection.send({.method = "POST", .path = "/", .body = "{}"})).body, "alive");
}

TEST(Connection, LeavesAPostThatMayHaveLandedToItsCaller) {
  const auto proxy = answering(504, "");
  const auto alive = answering(200, "alive");
  Connection connection({.urls = {proxy->url(), alive->url()}});
  const Call post{.method = "POST", .path = "/"};
  EXPECT_THAT(connection.send(post), FailsWith(ErrorCode::unreachable, "504"));
  EXPECT_EQ(must(connection.send(post)).body, "alive");
}

TEST(Connection, NeverReplaysAStreamedBody) {
  const auto proxy = answering(502, "");
  const auto alive = answering(200, "alive");
  int pulls = 0;
  const ByteSource source = [&]() -> Result<std::string_view> {
    ++pulls;
    return "abc";
  };
  Connection connection({.urls = {proxy->url(), alive->url()}});
  EXPECT_THAT(connection.send({.method = "PUT", .path = "/", .body = net::StreamedBody{3, source}}),
              FailsWith(ErrorCode::unreachable, "502"));
  EXPECT_EQ(pulls, 1);
}

TEST(Connection, NamesAFarmThatCannotBeReached) {
  const std::string url = answering(200, "")->url();
  EXPECT_THAT(Connection({.urls = {url}}).send({.path = "/"}),
              FailsWith(ErrorCode::unreachable, url));
}

TEST(Connection, RefusesAFarmThatIsBadlyGiven) {
  EXPECT_THAT(Connection({}).send({}), FailsWith(ErrorCode::invalid_input, "KERNELFARM_URL"));
  EXPECT_THAT(check_farm({.urls = {"farm:80"}}), FailsWith(ErrorCode::invalid_input, "`farm:80`"));
  EXPECT_THAT(check_farm({.urls = {"http://farm"}, .token = "a\nb"}),
              FailsWith(ErrorCode::invalid_input, "token"));
}

}  // namespace
}  // namespace kernelfarm::client
