#include <algorithm>
#include <mutex>

#include "kernelfarm/api/api.hpp"
#include "kernelfarm/base/log.hpp"
#include "kernelfarm/base/text.hpp"

#include "farm.hpp"

namespace kernelfarm::api {
namespace {

constexpr int jobs_per_retention_pass = 10'000;

bool is_past_retention(const config::Retention& limits, Duration age, std::uint64_t stored) {
  return (limits.max_age && age > *limits.max_age) ||
         (limits.max_size && stored > *limits.max_size);
}

/// Gives the bytes freed.
Result<std::uint64_t> remove_files_of(Farm& farm, const store::KeptJob& job) {
  KF_TRY(farm.logs.remove(job));
  const std::scoped_lock lock(farm.blob_holds);
  KF_LET(const store::OwnFiles files, farm.store.own_files(job.id));
  for (const std::string& sha256 : files.blobs) {
    KF_TRY(farm.artifacts.remove(sha256));
  }
  return files.size;
}

}  // namespace

Result<> Api::apply_retention(Time now, const std::stop_token& stop) {
  const config::Retention limits = farm_->config()->retention;
  KF_LET(std::uint64_t stored, farm_->store.stored_size());
  KF_LET(const auto jobs, farm_->store.oldest_kept_jobs(jobs_per_retention_pass));
  Result<> outcome;
  for (const store::KeptJob& job : jobs) {
    if (stop.stop_requested() || !is_past_retention(limits, now - job.finished_at, stored)) break;
    // Files go first, as a full disk has no room for the record. The next pass mends a failure.
    KF_LET(const std::uint64_t freed, remove_files_of(*farm_, job));
    stored -= std::min(stored, freed);
    if (const Result<> recorded = farm_->store.record_files_removed(job.id); !recorded) {
      outcome = recorded;
      continue;
    }
    log::info("retention removed the log and artifacts of job {}, freeing {}", job.id,
              format_size(freed));
  }
  return outcome;
}

}  // namespace kernelfarm::api
