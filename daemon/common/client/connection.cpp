#include "kernelfarm/client/connection.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/base/version.hpp"
#include "kernelfarm/net/proxy.hpp"
#include "kernelfarm/protocol/json.hpp"

namespace kernelfarm::client {
namespace {

/// The coordinator's own error, or else what can be told from a stranger's status.
Error refusal_in(const Answer& answer) {
  const auto reply = protocol::from_json<protocol::ErrorReply>(answer.body);
  if (reply && !reply->error.message.empty()) return reply->error;

  Error error = fail(ErrorCode::unreachable,
                     "HTTP status {} came from something that is not a "
                     "coordinator",
                     answer.status);
  if (answer.status == 413) {
    error.code = ErrorCode::too_large;
    return error.with_hint("Raise the proxy's limit on the size of requests.");
  }
  if (answer.status == 407) return error.with_hint("Check the user and password in http_proxy.");
  return error;
}

Result<net::HttpClient> client_for(const std::string& address, const net::Trust& trust) {
  KF_LET(net::Url url, net::parse_url(address));
  if (!url.is_secure && !trust.allows_plain_http && !net::is_loopback(url.host)) {
    return fail(ErrorCode::invalid_input, "plain HTTP to {} would show the token to the network",
                url.text())
        .with_hint("Use https://, or pass --allow-plain-http on a trusted network.");
  }
  KF_LET(auto proxy, net::proxy_for(url, platform::current_environment()));
  return net::HttpClient(std::move(url), trust, std::move(proxy));
}

/// Whether the status says that the request was passed to no coordinator.
bool was_turned_away(const Answer& answer) {
  return answer.status < 500 || answer.status == 502 || answer.status == 503;
}

}  // namespace

Result<> check_farm(const Farm& farm) {
  if (farm.urls.empty()) {
    return fail(ErrorCode::invalid_input, "no coordinator is given")
        .with_hint("Pass --coordinator URL, or set KERNELFARM_URL.");
  }
  const std::string_view token = trim(farm.token);
  if (!std::all_of(token.begin(), token.end(), [](char c) { return c > ' ' && c <= '~'; })) {
    return fail(ErrorCode::invalid_input, "the token holds white space or characters outside ASCII")
        .with_hint("Give the token alone, as the coordinator wrote it.");
  }
  for (const std::string& url : farm.urls) {
    KF_TRY(client_for(url, farm.trust));
  }
  return {};
}

struct Connection::State {
  Result<> usable;
  std::string token;
  std::vector<net::HttpClient> coordinators;
  std::size_t current = 0;  ///< Calls stay with one coordinator until it fails.
};

Connection::Connection(Farm farm) : state_(std::make_unique<State>()) {
  state_->usable = check_farm(farm);
  if (!state_->usable) return;
  state_->token = trim(farm.token);
  for (const std::string& url : farm.urls) {
    Result<net::HttpClient> client = client_for(url, farm.trust);
    state_->coordinators.push_back(std::move(*client));
  }
}

Connection::Connection(Connection&&) noexcept = default;
Connection::~Connection() = default;

Result<Answer> Connection::send(Call call, const std::stop_token& stop) {
  KF_TRY(state_->usable);
  if (!state_->token.empty()) call.headers.emplace("authorization", "Bearer " + state_->token);
  call.headers.emplace("user-agent", fmt::format("kernelfarm/{}", version()));

  std::vector<std::string> faults;
  std::string hint = "Check that the coordinator is running, and that this is its URL.";
  while (faults.size() < state_->coordinators.size()) {
    net::HttpClient& coordinator = state_->coordinators[state_->current];
    Result<Answer> answer = coordinator.send(call, stop);
    if (answer && answer->is_success()) return answer;
    const Error error = answer ? refusal_in(*answer) : answer.error();
    if (error.code != ErrorCode::unreachable) return error;

    if (!error.hint.empty()) hint = error.hint;
    faults.push_back(fmt::format("{} ({})", coordinator.url().text(), error.message));
    state_->current = (state_->current + 1) % state_->coordinators.size();
    net::Reach reach = coordinator.reach();
    if (answer && was_turned_away(*answer) && reach == net::Reach::sent) reach = net::Reach::unsent;
    if (!net::is_safe_to_repeat(call, reach)) break;
  }
  return fail(ErrorCode::unreachable, "cannot reach the farm at {}", join(faults, " or "))
      .with_hint(hint);
}

}  // namespace kernelfarm::client
