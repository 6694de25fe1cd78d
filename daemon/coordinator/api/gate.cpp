#include "gate.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

#include "kernelfarm/base/enum_names.hpp"
#include "kernelfarm/base/log.hpp"
#include "kernelfarm/base/text.hpp"

namespace kernelfarm::api {
namespace {

constexpr int most_failed_logins = 30;
constexpr std::size_t most_peers_counted = 10'000;

std::optional<std::string> bearer_of(const net::Request& request) {
  constexpr std::string_view scheme = "bearer ";
  const auto header = request.headers.find("authorization");
  if (header == request.headers.end() || !to_lower(header->second).starts_with(scheme)) {
    return std::nullopt;
  }
  return std::string(trim(std::string_view(header->second).substr(scheme.size())));
}

std::string token_advice(store::Scope scope) {
  if (scope == store::Scope::enrol) return "Workers enrol with the coordinator's enrol.token.";
  if (scope == store::Scope::work) return "Only a worker's own credential may make this call.";
  return "Use a token that has it, such as the coordinator's admin.token.";
}

}  // namespace

Result<store::Token> Gate::admit(const net::Request& request, store::Scope scope) {
  const std::optional<std::string> secret = bearer_of(request);
  const bool is_open = anonymous_read_ && scope == store::Scope::read;
  if (!secret) {
    if (is_open) return store::Token{.scopes = {scope}};
    return fail(ErrorCode::unauthorized, "the request carries no token")
        .with_hint("Send the header `Authorization: Bearer TOKEN`.");
  }
  Result<store::Token> token = store_.authenticate(*secret);
  if (token.failed_with(ErrorCode::unauthorized) && count_failure(request.peer)) {
    return fail(ErrorCode::too_many_requests, "too many bad tokens have come from {}", request.peer)
        .with_hint("This token is not valid either. A valid one is served at once.");
  }
  if (token && !is_open && !token->allows(scope)) {
    return fail(ErrorCode::forbidden, "the token `{}` lacks the scope `{}`", token->name,
                name_of(scope))
        .with_hint(token_advice(scope));
  }
  return token;
}

bool Gate::count_failure(const std::string& peer) {
  const std::scoped_lock lock(mutex_);
  if (window_.elapsed() >= failed_login_window) {
    failures_by_peer_.clear();
    window_ = Stopwatch();
  }
  if (failures_by_peer_.size() >= most_peers_counted && !failures_by_peer_.contains(peer)) {
    return true;
  }
  const int failures = ++failures_by_peer_[peer];
  if (failures == most_failed_logins) log::warning("{} bad tokens came from {}", failures, peer);
  return failures > most_failed_logins;
}

}  // namespace kernelfarm::api
