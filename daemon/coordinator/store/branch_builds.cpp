#include "branch_builds.hpp"

#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/protocol/json.hpp"
#include "kernelfarm/scheduler/comparison.hpp"
#include "kernelfarm/store/store.hpp"

#include "job_queries.hpp"

namespace kernelfarm::store {
namespace {

struct UnpatchedJob {
  protocol::JobId id = 0;
  std::string request;
};
BOOST_DESCRIBE_STRUCT(UnpatchedJob, (), (id, request))

constexpr std::string_view select_unpatched_jobs = R"sql(
    SELECT j.id, j.request FROM jobs j JOIN workers w ON w.name = j.worker
    WHERE j.track_id = ? AND j.id < ? AND j.patch_id IS NULL AND j.state IN ('succeeded', ?)
      AND w.platform = (SELECT platform FROM workers WHERE name = ?)
    ORDER BY j.id DESC LIMIT 200)sql";

/// The latest on the job's platform that either succeeded or ended as `also`.
Result<std::optional<protocol::Job>> branch_build_before(Transaction& sql, const protocol::Job& job,
                                                         protocol::JobState also) {
  KF_LET(const auto candidates, sql.all<UnpatchedJob>(select_unpatched_jobs, job.request.track_id,
                                                      job.id, also, job.worker));
  for (const UnpatchedJob& candidate : candidates) {
    KF_LET(const auto request, protocol::from_json<protocol::JobRequest>(candidate.request));
    if (request.commit_id) continue;
    KF_LET(std::optional<protocol::Job> found, load_job(sql, candidate.id));
    return found;
  }
  return std::nullopt;
}

}  // namespace

Result<> compare_with_branch(Transaction& sql, const protocol::Job& job,
                             protocol::Summary& failure) {
  KF_LET(const auto build, branch_build_before(sql, job, protocol::JobState::failed));
  if (build) failure.branch = scheduler::compare_failures(failure, *build);
  return {};
}

Result<std::optional<protocol::Job>> Store::baseline_of(const protocol::Job& job) {
  return database_->read([&](Transaction& sql) {
    return branch_build_before(sql, job, protocol::JobState::succeeded);
  });
}

}  // namespace kernelfarm::store
