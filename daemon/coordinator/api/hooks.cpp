#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/log.hpp"
#include "kernelfarm/forge/decision.hpp"
#include "kernelfarm/protocol/names.hpp"

#include "handlers.hpp"
#include "responses.hpp"

namespace kernelfarm::api {
namespace {

constexpr std::uint64_t delivery_limit = 8 * mebibyte;

Result<> check_signature(const Call& call, const config::Hook& hook, const std::string& body) {
  const Result<std::string> secret = platform::read_secret(hook.secret_file);
  if (!secret) {
    log::error("cannot read a hook's `secret_file`: {}", secret.error().text());
    return fail(ErrorCode::internal, "the farm cannot read this hook's secret")
        .with_hint("The coordinator's log says why.");
  }
  auto signature = call.header("x-hub-signature-256");
  if (!signature && hook.kind == config::ForgeKind::gitea) {
    signature = call.header("x-gitea-signature");
  }
  if (forge::is_signed(body, *secret, signature.value_or(""))) return {};
  return fail(ErrorCode::unauthorized, "the delivery's signature is missing or wrong")
      .with_hint("Give the webhook the secret that is in the hook's `secret_file`.");
}

Result<forge::Event> event_in(const Call& call, const config::Hook& hook, const std::string& body) {
  const std::string_view header =
      hook.kind == config::ForgeKind::gitea ? "x-gitea-event" : "x-github-event";
  const auto name = call.header(header);
  if (name) return forge::read_event(*name, body);
  return fail(ErrorCode::invalid_input, "the delivery has no header `{}`", header)
      .with_hint("Check that the hook's `kind` is the forge's.");
}

/// One for each platform that the track lists, or else one with its defaults.
std::vector<protocol::JobRequest> on_each_platform(const config::TrackConfig& track,
                                                   protocol::JobRequest request) {
  if (track.platforms.empty()) return {request};
  std::vector<protocol::JobRequest> requests;
  requests.reserve(track.platforms.size());
  for (const auto& entry : track.platforms) {
    request.platform = protocol::system_of(entry.first);
    request.architecture = protocol::architecture_of(entry.first);
    requests.push_back(request);
  }
  return requests;
}

void announce_receipt(Farm& farm, const store::Delivery& delivery, const store::Receipt& receipt) {
  for (const protocol::Job& job : receipt.cancelled) {
    farm.wakeups.job_changed(job.id);
    if (job.worker) farm.wakeups.wake_worker(*job.worker);
    log::info("hook {} cancels job {}, which a newer event replaces", delivery.hook, job.id);
  }
  for (std::size_t index = 0; index < receipt.started.size(); ++index) {
    farm.wakeups.job_changed(receipt.started[index]);
    farm.offer(delivery.submissions[index].request);
    log::info("job {} submitted by hook {}", receipt.started[index], delivery.hook);
  }
}

net::Reply accept_delivery(const Call& call, const config::Config& config, const std::string& name,
                           const std::string& body) {
  const config::Hook& hook = config.hooks.at(name);
  const config::TrackConfig& track = config.tracks.at(hook.track_id);
  KF_TRY(check_signature(call, hook, body));
  KF_LET(const forge::Event event, event_in(call, hook, body));

  store::Delivery delivery{.hook = name,
                           .sha256 = sha256(body),
                           .event = event,
                           .wants_statuses = hook.api_url.has_value(),
                           .decide = [&](const std::vector<forge::Head>& heads) {
                             return forge::decide(event, hook, track.common.track.branch, heads);
                           }};
  const protocol::JobRequest wanted{
      .track_id = hook.track_id, .patch_id = event.patch_id, .service_env_id = hook.service_env_id};
  for (const protocol::JobRequest& request : on_each_platform(track, wanted)) {
    store::Submission& submission = delivery.submissions.emplace_back();
    KF_LET(submission.request, config::admit(config, request));
    submission.submitter = "hook:" + name;
    submission.needs_sandbox = config::needs_sandbox(config, submission.request);
  }
  KF_LET(const store::Receipt receipt, call.farm.store.deliver(delivery));
  announce_receipt(call.farm, delivery, receipt);
  return respond("application/json", forge::receipt_json(receipt.started, receipt.reason));
}

}  // namespace

net::Reply receive_hook(const Call& call) {
  const auto config = call.farm.config();
  const std::string name = call.path.at("name");
  if (!config->hooks.contains(name)) {
    return fail(ErrorCode::not_found, "there is no hook `{:.100}`", name)
        .with_hint("Add it under `hooks:` in the configuration.");
  }
  return net::receive_all(delivery_limit, [call, config, name](const std::string& body) {
    return accept_delivery(call, *config, name, body);
  });
}

}  // namespace kernelfarm::api
