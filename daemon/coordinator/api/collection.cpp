#include "collection.hpp"

#include <chrono>
#include <string>

#include "kernelfarm/api/api.hpp"
#include "kernelfarm/base/enum_names.hpp"

#include "farm.hpp"

namespace kernelfarm::api {
namespace {

/// No removal begins this close to the end of the term, after which a job may store the blob anew.
constexpr Duration removal_margin = store::removal_term / 2;
constexpr Duration age_of_abandoned_upload = std::chrono::hours(24);

/// Asks the database for the time between any two removals, as this machine may have been asleep.
Result<> remove_in_term(store::Store& store, const blob::ContentStore& files,
                        const store::Condemned& condemned, store::Removal& removal,
                        const std::stop_token& stop) {
  KF_LET(Time now, store.now());
  for (const std::string& sha256 : condemned.blobs) {
    if (stop.stop_requested() || now >= condemned.until - removal_margin) break;
    ++removal.begun;
    KF_TRY(files.remove(sha256));
    ++removal.done;
    KF_LET(now, store.now());
    if (now < condemned.until) continue;
    return fail(ErrorCode::timed_out, "the removal of {} {} stalled until after its term",
                name_of(condemned.kind), sha256)
        .with_hint("If a job stored the same bytes meanwhile, they may be gone. Retry that job.");
  }
  return {};
}

}  // namespace

Result<> collect(store::Store& store, const blob::ContentStore& files,
                 const store::Condemned& condemned, const std::stop_token& stop) {
  if (condemned.blobs.empty()) return {};
  store::Removal removal;
  const Result<> removed = remove_in_term(store, files, condemned, removal, stop);
  Result<> ended = store.end_removal(condemned, removal);
  KF_TRY(removed);
  return ended;
}

Result<> collect_all(store::Store& store, const blob::ContentStore& files,
                     const std::function<Result<store::Condemned>()>& condemn,
                     const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    KF_LET(const store::Condemned condemned, condemn());
    if (condemned.blobs.empty()) break;
    KF_TRY(collect(store, files, condemned, stop));
  }
  return {};
}

Result<> collect_leftovers(store::Store& store, const blob::ContentStore& files,
                           store::BlobKind kind, const std::stop_token& stop) {
  return collect_all(
      store, files, [&] { return store.condemn_leftovers(kind, blobs_per_batch); }, stop);
}

Result<> Api::discard_abandoned_uploads() {
  if (!farm_->objects) return {};
  return farm_->objects->discard_puts_before(system_now() - age_of_abandoned_upload);
}

}  // namespace kernelfarm::api
