#include "audit.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <variant>

#include "kernelfarm/base/log.hpp"

#include "handlers.hpp"
#include "responses.hpp"

namespace kernelfarm::api {
namespace {

constexpr std::size_t usual_audit_page = 50;
constexpr std::size_t largest_audit_page = 1000;

std::string subject_of(const Call& call, const net::Response& response) {
  if (!call.subject->empty()) return *call.subject;
  const auto location = response.headers.find("location");
  if (location != response.headers.end()) return location->second;
  return "/" + join(call.request.path, "/");
}

void record_change(const Route& route, const Call& call, const net::Response& response) {
  // Anyone may sign out, and without a session it changes nothing.
  if (route.handle == &sign_out && call.subject->empty()) return;
  const protocol::AuditEntry entry{.who = call.caller,
                                   .action = fmt::format("{} {}", route.method, route.pattern),
                                   .subject = subject_of(call, response),
                                   .peer = call.request.peer};
  // The change is made, so the caller must still hear of it.
  if (const Result<> recorded = call.farm.store.record(entry); !recorded) {
    log::error("cannot audit {} on {} by {} from {}: {}", entry.action, entry.subject, entry.who,
               entry.peer, recorded.error().text());
  }
  call.farm.wakeups.change_audited();
}

/// Follows a reply through its bodies and waits to its response.
net::Reply record_at_end(const Route& route, const Call& call, net::Reply reply) {
  constexpr int first_refusal = 400;
  if (!reply) return reply;
  const auto follow = [&](std::function<net::Reply()>& step) {
    step = [&route, call, next = std::move(step)] { return record_at_end(route, call, next()); };
  };
  if (auto* receive = std::get_if<net::Receive>(&*reply)) follow(receive->finish);
  if (auto* wait = std::get_if<net::Wait>(&*reply)) follow(wait->resume);
  const auto* response = std::get_if<net::Response>(&*reply);
  if (response != nullptr && response->status < first_refusal)
    record_change(route, call, *response);
  return reply;
}

}  // namespace

net::Reply handle_audited(const Route& route, const Call& call) {
  if (route.method == "GET" || route.scope == store::Scope::work) return route.handle(call);
  return record_at_end(route, call, route.handle(call));
}

net::Reply list_audit(const Call& call) {
  KF_LET(const auto before, call.count<std::int64_t>("cursor"));
  KF_LET(const auto limit, call.count<std::size_t>("limit"));
  if (limit == 0U) return fail(ErrorCode::invalid_input, "`limit` must be at least 1");
  const std::size_t size = std::min(limit.value_or(usual_audit_page), largest_audit_page);
  KF_LET(const protocol::AuditPage page, call.farm.store.audit(before, size));
  return respond_json(page);
}

}  // namespace kernelfarm::api
