#pragma once

#include "call.hpp"

/// One function for each route, grouped by the file that holds them.
namespace kernelfarm::api {

// jobs.cpp
net::Reply submit_job(const Call& call);
net::Reply list_jobs(const Call& call);
net::Reply show_job(const Call& call);
net::Reply cancel_job(const Call& call);
net::Reply retry_job(const Call& call);

// hooks.cpp
net::Reply receive_hook(const Call& call);

// page.cpp
net::Reply show_page(const Call& call);
net::Reply show_asset(const Call& call);

// sessions.cpp
net::Reply show_session(const Call& call);
net::Reply sign_in(const Call& call);
net::Reply sign_out(const Call& call);

// events.cpp
net::Reply stream_events(const Call& call);

// tracks.cpp
net::Reply list_tracks(const Call& call);

// kernels.cpp
net::Reply report_kernels(const Call& call);

// metrics.cpp
net::Reply report_metrics(const Call& call);

// logs.cpp
net::Reply read_log(const Call& call);
net::Reply download_log(const Call& call);
net::Reply read_log_lines(const Call& call);
net::Reply search_log(const Call& call);
net::Reply append_log(const Call& call);

// files.cpp
net::Reply download_artifact(const Call& call);
net::Reply upload_artifact(const Call& call);
net::Reply download_archive(const Call& call);

// cache.cpp
net::Reply upload_pack(const Call& call);
net::Reply download_pack(const Call& call);
net::Reply look_up_compile(const Call& call);
net::Reply record_compile(const Call& call);
net::Reply give_up_compile(const Call& call);
net::Reply dispute_compile(const Call& call);

// sdks.cpp
net::Reply upload_sdk_archive(const Call& call);
net::Reply add_sdk(const Call& call);
net::Reply list_sdks(const Call& call);

// pushes.cpp
net::Reply start_push(const Call& call);
net::Reply show_push(const Call& call);
net::Reply report_install(const Call& call);

// membership.cpp
net::Reply list_coordinators(const Call& call);
net::Reply report_health(const Call& call);

// pools.cpp
net::Reply list_pools(const Call& call);

// workers.cpp
net::Reply list_workers(const Call& call);
net::Reply drain_workers(const Call& call);
net::Reply resume_workers(const Call& call);
net::Reply revoke_worker(const Call& call);
net::Reply readmit_worker(const Call& call);
net::Reply greet_worker(const Call& call);
net::Reply confirm_token(const Call& call);
net::Reply enrol_worker(const Call& call);
net::Reply sync_worker(const Call& call);

// rollouts.cpp
net::Reply start_rollout(const Call& call);
net::Reply list_rollouts(const Call& call);
net::Reply show_rollout(const Call& call);
net::Reply approve_rollout(const Call& call);
net::Reply abort_rollout(const Call& call);
net::Reply roll_back_rollout(const Call& call);

// tokens.cpp
net::Reply create_token(const Call& call);
net::Reply list_tokens(const Call& call);
net::Reply revoke_token(const Call& call);

// invocations.cpp
net::Reply start_invocation(const Call& call);
net::Reply list_invocations(const Call& call);
net::Reply show_invocation(const Call& call);
net::Reply read_invocation_output(const Call& call);
net::Reply report_run(const Call& call);

// offers.cpp
net::Reply make_offer(const Call& call);
net::Reply list_offers(const Call& call);
net::Reply withdraw_offer(const Call& call);

// help.cpp
net::Reply download_help_inputs(const Call& call);
net::Reply upload_help_result(const Call& call);
net::Reply report_help(const Call& call);

// audit.cpp
net::Reply list_audit(const Call& call);

// attempts.cpp
net::Reply replace_report(const Call& call);
net::Reply finish_attempt(const Call& call);

}  // namespace kernelfarm::api
