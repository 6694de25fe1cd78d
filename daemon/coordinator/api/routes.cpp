#include "routes.hpp"

#include "handlers.hpp"

namespace kernelfarm::api {

const std::vector<Route>& routes() {
  using store::Scope;
  constexpr std::nullopt_t anyone = std::nullopt;
  // A test holds this table and protocol/openapi.yaml together.
  static const std::vector<Route> table{
      {"GET", "/healthz", anyone, report_health},
      {"GET", "/metrics", Scope::read, report_metrics},

      {"GET", "/", anyone, show_page},
      {"GET", "/assets/{name}", anyone, show_asset},
      {"GET", "/api/v1/session", anyone, show_session},
      {"POST", "/api/v1/session", Scope::read, sign_in},
      {"DELETE", "/api/v1/session", anyone, sign_out},
      {"GET", "/api/v1/events", Scope::read, stream_events},
      {"GET", "/api/v1/tracks", Scope::read, list_tracks},

      {"POST", "/api/v1/jobs", Scope::submit, submit_job},
      {"GET", "/api/v1/jobs", Scope::read, list_jobs},
      {"GET", "/api/v1/jobs/{id}", Scope::read, show_job},
      {"GET", "/api/v1/jobs/{id}/log", Scope::read, read_log},
      {"GET", "/api/v1/jobs/{id}/log/download", Scope::read, download_log},
      {"GET", "/api/v1/jobs/{id}/log/lines", Scope::read, read_log_lines},
      {"GET", "/api/v1/jobs/{id}/log/search", Scope::read, search_log},
      {"GET", "/api/v1/jobs/{id}/kernels", Scope::read, report_kernels},
      {"POST", "/api/v1/jobs/{id}/cancel", Scope::submit, cancel_job},
      {"POST", "/api/v1/jobs/{id}/retry", Scope::submit, retry_job},
      {"GET", "/api/v1/jobs/{id}/artifacts/{path...}", Scope::read, download_artifact},

      // An SDK's code runs outside the sandbox, also on workers that allow no invoke.
      {"PUT", "/api/v1/sdk-archives/{sha256}", Scope::admin, upload_sdk_archive},
      {"POST", "/api/v1/sdks", Scope::admin, add_sdk},
      {"GET", "/api/v1/sdks", Scope::read, list_sdks},
      {"POST", "/api/v1/pushes", Scope::operate, start_push},
      {"GET", "/api/v1/pushes/{id}", Scope::read, show_push},
      {"POST", "/api/v1/rollouts", Scope::operate, start_rollout},
      {"GET", "/api/v1/rollouts", Scope::read, list_rollouts},
      {"GET", "/api/v1/rollouts/{id}", Scope::read, show_rollout},
      {"POST", "/api/v1/rollouts/{id}/approve", Scope::operate, approve_rollout},
      {"POST", "/api/v1/rollouts/{id}/abort", Scope::operate, abort_rollout},
      {"POST", "/api/v1/rollouts/{id}/rollback", Scope::operate, roll_back_rollout},

      {"GET", "/api/v1/coordinators", Scope::read, list_coordinators},
      {"GET", "/api/v1/workers", Scope::read, list_workers},
      {"POST", "/api/v1/workers/drain", Scope::operate, drain_workers},
      {"POST", "/api/v1/workers/resume", Scope::operate, resume_workers},
      {"POST", "/api/v1/workers/{name}/revoke", Scope::admin, revoke_worker},
      {"POST", "/api/v1/workers/{name}/readmit", Scope::admin, readmit_worker},
      {"GET", "/api/v1/pools", Scope::read, list_pools},

      {"POST", "/api/v1/tokens", Scope::admin, create_token},
      {"GET", "/api/v1/tokens", Scope::admin, list_tokens},
      {"POST", "/api/v1/tokens/{name}/revoke", Scope::admin, revoke_token},
      {"GET", "/api/v1/audit", Scope::admin, list_audit},

      {"POST", "/api/v1/invocations", Scope::invoke, start_invocation},
      {"GET", "/api/v1/invocations", Scope::invoke, list_invocations},
      {"GET", "/api/v1/invocations/{id}", Scope::invoke, show_invocation},
      {"GET", "/api/v1/invocations/{id}/output", Scope::invoke, read_invocation_output},

      // A forge proves itself by signing the body.
      {"POST", "/hooks/{name}", anyone, receive_hook},

      {"GET", "/api/v1/worker/greeting", anyone, greet_worker},
      {"GET", "/api/v1/worker/enrolment-token", Scope::enrol, confirm_token},
      {"GET", "/api/v1/worker/credential", Scope::work, confirm_token},
      {"POST", "/api/v1/worker/enrol", Scope::enrol, enrol_worker},
      {"POST", "/api/v1/worker/sync", Scope::work, sync_worker},
      {"PUT", "/api/v1/worker/installs/{id}", Scope::work, report_install},
      {"GET", "/api/v1/worker/archives/{sha256}", Scope::work, download_archive},
      {"POST", "/api/v1/worker/jobs/{id}/attempts/{number}/log", Scope::work, append_log},
      {"PUT", "/api/v1/worker/jobs/{id}/attempts/{number}/report", Scope::work, replace_report},
      {"PUT", "/api/v1/worker/jobs/{id}/attempts/{number}/artifacts/{sha256}", Scope::work,
       upload_artifact},
      {"PUT", "/api/v1/worker/jobs/{id}/attempts/{number}/packs/{sha256}", Scope::work,
       upload_pack},
      {"GET", "/api/v1/worker/jobs/{id}/attempts/{number}/packs/{sha256}", Scope::work,
       download_pack},
      {"POST", "/api/v1/worker/jobs/{id}/attempts/{number}/cache/look-up", Scope::work,
       look_up_compile},
      {"PUT", "/api/v1/worker/jobs/{id}/attempts/{number}/cache/entry", Scope::work,
       record_compile},
      {"DELETE", "/api/v1/worker/jobs/{id}/attempts/{number}/cache/claims/{key}", Scope::work,
       give_up_compile},
      {"POST", "/api/v1/worker/jobs/{id}/attempts/{number}/cache/dispute", Scope::work,
       dispute_compile},
      {"POST", "/api/v1/worker/jobs/{id}/attempts/{number}/finish", Scope::work, finish_attempt},
      {"POST", "/api/v1/worker/runs/{id}", Scope::work, report_run},

      {"POST", "/api/v1/worker/jobs/{id}/attempts/{number}/offers", Scope::work, make_offer},
      {"GET", "/api/v1/worker/jobs/{id}/attempts/{number}/offers", Scope::work, list_offers},
      {"DELETE", "/api/v1/worker/jobs/{id}/attempts/{number}/offers/{key}", Scope::work,
       withdraw_offer},
      {"GET", "/api/v1/worker/help/{id}/packs/{sha256}", Scope::work, download_help_inputs},
      {"PUT", "/api/v1/worker/help/{id}/packs/{sha256}", Scope::work, upload_help_result},
      {"POST", "/api/v1/worker/help/{id}/report", Scope::work, report_help},
  };
  return table;
}

}  // namespace kernelfarm::api
