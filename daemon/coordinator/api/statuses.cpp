#include <algorithm>
#include <chrono>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "kernelfarm/base/log.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/forge/status.hpp"
#include "kernelfarm/net/post.hpp"

#include "farm.hpp"

namespace kernelfarm::api {
namespace {

constexpr int most_status_doublings = 8;
/// About a week of the longest pause.
constexpr int most_status_failures = 2400;

Result<> send_status(Farm& farm, const config::Hook& hook, const std::string& api_url,
                     const store::DueStatus& status, const std::stop_token& stop) {
  const std::vector<std::string> parts = split(status.repository, '/');
  if (parts.size() != 2 || parts[0] == ".." || parts[1] == "..") {
    return fail(ErrorCode::invalid_input, "the delivery named no repository");
  }
  KF_LET(const std::string token, platform::read_secret(hook.token_file));
  KF_LET(const protocol::Job job, farm.store.job(status.job_id));
  const std::string url =
      fmt::format("{}/repos/{}/{}/statuses/{}", api_url, net::url_encode(parts[0]),
                  net::url_encode(parts[1]), status.commit_id);
  const char* scheme = hook.kind == config::ForgeKind::gitea ? "token " : "Bearer ";
  const net::Headers headers{{"authorization", scheme + token},
                             {"content-type", "application/json"}};
  KF_LET(const int answer,
         net::post(url, headers, forge::status_json(job, status.is_final, hook.public_url), stop));
  if (answer / 100 == 2) return {};
  return fail(ErrorCode::unreachable, "{} answered with HTTP status {}", url, answer)
      .with_hint("If it lasts, check `api_url`, and that the token may write commit statuses.");
}

Result<> retry_status_later(Farm& farm, const store::DueStatus& status, const Error& error) {
  if (status.failures >= most_status_failures) {
    log::error("giving up on a status of job {}: {}", status.job_id, error.text());
    return farm.store.settle_status(status);
  }
  if (status.failures == 0) {
    log::warning("will try again to send the status of job {}: {}", status.job_id, error.text());
  }
  const std::chrono::seconds pause(1 << std::min(status.failures, most_status_doublings));
  return farm.store.postpone_status(status, pause);
}

}  // namespace

Result<> Api::send_statuses(const std::stop_token& stop) {
  const auto config = farm_->config();
  KF_LET(const auto due, farm_->store.due_statuses());
  // A forge that is down costs the others one timeout in each round.
  std::set<std::string> failing;
  for (const store::DueStatus& status : due) {
    if (failing.contains(status.hook)) continue;
    const auto found = config->hooks.find(status.hook);
    Result<> sent;
    if (found != config->hooks.end()) {
      const config::Hook& hook = found->second;
      if (hook.api_url) sent = send_status(*farm_, hook, *hook.api_url, status, stop);
    }
    if (sent) {
      KF_TRY(farm_->store.settle_status(status));
    } else if (!stop.stop_requested()) {
      failing.insert(status.hook);
      KF_TRY(retry_status_later(*farm_, status, sent.error()));
    }
    if (stop.stop_requested()) break;
  }
  return {};
}

}  // namespace kernelfarm::api
