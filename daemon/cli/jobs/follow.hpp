#pragma once

#include <stop_token>

#include "kernelfarm/client/farm_client.hpp"

#include "grammar/option.hpp"
#include "output/console.hpp"
#include "output/exit_code.hpp"

namespace kernelfarm::cli {

/// Whether, and how, a command stays with its job.
struct FollowFlags {
  bool wait = false;
  bool follow = false;  ///< Waits, and prints the log meanwhile.
  int reconnect_seconds = 900;

  Options options();
  Option reconnect_option();
};

/// Stays with `job` until it ends, through outages and new attempts, and reports its end. The log
/// is printed from `from`. A stop leaves the job running.
Result<ExitCode> follow_job(client::FarmClient& farm, protocol::Job job, client::LogPosition from,
                            const FollowFlags& flags, Console& console,
                            const std::stop_token& stop);

/// Reports a job that was just stored, or follows it if the flags say so.
Result<ExitCode> report_new_job(client::FarmClient& farm, const protocol::Job& job,
                                const FollowFlags& flags, Console& console,
                                const std::stop_token& stop);

/// Whether the same call may succeed later.
constexpr bool is_outage(ErrorCode code) {
  return code == ErrorCode::unreachable || code == ErrorCode::timed_out ||
         code == ErrorCode::too_many_requests;
}

}  // namespace kernelfarm::cli
