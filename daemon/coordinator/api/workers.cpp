#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/log.hpp"
#include "kernelfarm/protocol/names.hpp"

#include "handlers.hpp"
#include "long_poll.hpp"
#include "responses.hpp"

namespace kernelfarm::api {
namespace {

constexpr std::uint64_t worker_message_limit = 256 * kibibyte;

Result<> check_facts(const protocol::WorkerFacts& facts) {
  KF_TRY(protocol::check_name("worker name", facts.name));
  KF_TRY(protocol::check_name("service environment", facts.service_env_id));
  return protocol::check_platform(facts.platform);
}

net::Reply accept_enrolment(Farm& farm, const protocol::Enrolment& enrolment) {
  KF_TRY(protocol::negotiate(enrolment.protocol, protocol::spoken_versions));
  KF_TRY(check_facts(enrolment.facts));
  if (!is_sha256(enrolment.credential_sha256)) {
    return fail(ErrorCode::invalid_input, "`credential_sha256` must be 64 lower-case hex digits");
  }
  KF_TRY(farm.store.enrol(enrolment.facts, enrolment.credential_sha256));
  log::info("worker {} enrolled", enrolment.facts.name);
  return respond_done();
}

net::Reply accept_sync(Farm& farm, const std::string& caller, protocol::PresentState present) {
  KF_LET(const int version, protocol::negotiate(present.protocol, protocol::spoken_versions));
  KF_TRY(check_facts(present.facts));
  KF_TRY(protocol::check_name("session", present.session));
  if (present.facts.name != caller) {
    return fail(ErrorCode::unauthorized, "the credential is that of worker {}, not {}", caller,
                present.facts.name)
        .with_hint("Enrol again under the new name.");
  }

  KF_LET(store::CheckIn check_in, farm.store.check_in(present));
  if (present.leaving) {
    log::info("worker {} left", caller);
  } else if (check_in.starts_session) {
    log::info("worker {} is online: {} in {}", caller, present.facts.platform,
              present.facts.service_env_id);
  }
  if (check_in.ending) farm.announce(*check_in.ending);
  // An earlier call may still be parked, and can now be let go.
  farm.wakeups.wake_worker(caller);
  return start_long_poll(farm, std::move(present), std::move(check_in), version);
}

}  // namespace

net::Reply list_workers(const Call& call) {
  KF_LET(auto workers, call.farm.store.workers());
  return respond_json(protocol::WorkerList{.workers = std::move(workers)});
}

net::Reply enrol_worker(const Call& call) {
  return receive_json<protocol::Enrolment>(
      worker_message_limit, [&farm = call.farm](const protocol::Enrolment& enrolment) {
        return accept_enrolment(farm, enrolment);
      });
}

net::Reply sync_worker(const Call& call) {
  return receive_json<protocol::PresentState>(
      worker_message_limit, [call](protocol::PresentState present) {
        return accept_sync(call.farm, call.caller, std::move(present));
      });
}

}  // namespace kernelfarm::api
