#include "kernelfarm/scheduler/comparison.hpp"

#include "handlers.hpp"
#include "responses.hpp"

namespace kernelfarm::api {

net::Reply report_kernels(const Call& call) {
  KF_LET(const protocol::JobId id, call.job_id());
  KF_LET(const protocol::Job job, call.farm.store.job(id));
  if (!protocol::is_finished(job.state)) {
    return fail(ErrorCode::conflict, "job {} is still {}", id, name_of(job.state))
        .with_hint(fmt::format("Wait for it with `kernelfarm job log {} --follow`.", id));
  }
  KF_LET(const auto baseline, call.farm.store.baseline_of(job));
  return respond_json(scheduler::compare_kernels(job, baseline));
}

}  // namespace kernelfarm::api
