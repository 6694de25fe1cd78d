#include "hooks.hpp"

#include <cstdint>
#include <string_view>
#include <utility>

#include "kernelfarm/forge/status.hpp"
#include "kernelfarm/store/store.hpp"

#include "job_queries.hpp"
#include "jobs.hpp"

// A row of `hook_jobs` is also the outbox: `statuses_owed` counts down from 2 (pending and final).
// The branch itself has the `patch_id` 0.
namespace kernelfarm::store {
namespace {

constexpr std::string_view select_heads = R"sql(
    SELECT commit_id, previous_commit_id, forge_time, is_built FROM hook_heads
    WHERE hook = ? AND patch_id = ? ORDER BY id DESC LIMIT 100)sql";

constexpr std::string_view insert_head = R"sql(
    INSERT INTO hook_heads (hook, patch_id, sha256, commit_id, previous_commit_id, forge_time,
                            is_built, received_at)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?))sql";

constexpr std::string_view select_unfinished_hook_jobs = R"sql(
    SELECT j.id FROM hook_jobs h JOIN jobs j ON j.id = h.job_id
    WHERE h.hook = ? AND h.patch_id = ? AND j.state IN ('queued', 'running') ORDER BY j.id)sql";

constexpr std::string_view select_due_statuses = R"sql(
    SELECT h.job_id, h.hook, h.repository, h.commit_id, h.statuses_owed = 1, h.failures
    FROM hook_jobs h JOIN jobs j ON j.id = h.job_id
    WHERE h.statuses_owed > 0 AND h.next_try_at <= ?
      AND (h.statuses_owed = 2 OR j.state NOT IN ('queued', 'running'))
    ORDER BY h.job_id LIMIT 100)sql";

/// A forge shows the last status that it gets, so only the latest job of a context may send any.
Result<> silence_earlier_jobs(Transaction& sql, protocol::JobId id) {
  constexpr std::string_view update = R"sql(
      UPDATE hook_jobs SET statuses_owed = 0
      WHERE statuses_owed > 0 AND job_id < ? AND (hook, commit_id, context) =
            (SELECT hook, commit_id, context FROM hook_jobs WHERE job_id = ?))sql";
  return sql.run(update, id, id);
}

Result<protocol::JobId> start_hook_job(Transaction& sql, const Delivery& delivery,
                                       Submission submission, const std::string& commit_id) {
  constexpr std::string_view insert = R"sql(
      INSERT INTO hook_jobs (job_id, hook, patch_id, repository, commit_id, context, statuses_owed)
      VALUES (?, ?, ?, ?, ?, ?, ?))sql";
  // The commit is resolved rather than requested, so a push's job counts as a branch build.
  submission.resolved_commit_id = commit_id;
  KF_LET(const protocol::JobId id, insert_job(sql, submission));
  KF_TRY(sql.run(insert, id, delivery.hook, delivery.event.patch_id.value_or(0),
                 delivery.event.repository, commit_id, forge::context_of(submission.request),
                 delivery.wants_statuses ? 2 : 0));
  KF_TRY(silence_earlier_jobs(sql, id));
  return id;
}

Result<Receipt> take_delivery(Transaction& sql, const Delivery& delivery) {
  KF_LET(const bool is_repeated,
         sql.one<bool>("SELECT COUNT(*) FROM hook_heads WHERE hook = ? AND sha256 = ?",
                       delivery.hook, delivery.sha256));
  if (is_repeated) return Receipt{.reason = "this delivery has arrived before"};

  const std::int64_t patch_id = delivery.event.patch_id.value_or(0);
  KF_LET(const auto heads, sql.all<forge::Head>(select_heads, delivery.hook, patch_id));
  const forge::Decision decision = delivery.decide(heads);
  Receipt receipt{.reason = decision.reason};
  if (!decision.head) return receipt;

  const forge::Head& head = *decision.head;
  KF_TRY(sql.run(insert_head, delivery.hook, patch_id, delivery.sha256, head.commit_id,
                 head.previous_commit_id, head.time, head.is_built, sql.now()));
  KF_LET(const auto outdated,
         sql.all<protocol::JobId>(select_unfinished_hook_jobs, delivery.hook, patch_id));
  for (const protocol::JobId id : outdated) {
    KF_TRY(request_cancel(sql, id));
    KF_LET(receipt.cancelled.emplace_back(), load_job(sql, id));
  }
  if (!head.is_built) return receipt;
  for (const Submission& submission : delivery.submissions) {
    KF_LET(receipt.started.emplace_back(),
           start_hook_job(sql, delivery, submission, head.commit_id));
  }
  return receipt;
}

}  // namespace

Result<> inherit_hook(Transaction& sql, protocol::JobId original, protocol::JobId retry) {
  constexpr std::string_view insert = R"sql(
      INSERT INTO hook_jobs (job_id, hook, patch_id, repository, commit_id, context, statuses_owed)
      SELECT ?, hook, patch_id, repository, commit_id, context, 2 FROM hook_jobs WHERE job_id = ?)sql";
  KF_TRY(sql.run(insert, retry, original));
  return silence_earlier_jobs(sql, retry);
}

Result<Receipt> Store::deliver(const Delivery& delivery) {
  return database_->write([&](Transaction& sql) { return take_delivery(sql, delivery); });
}

Result<std::vector<DueStatus>> Store::due_statuses() {
  return database_->read(
      [&](Transaction& sql) { return sql.all<DueStatus>(select_due_statuses, sql.now()); });
}

Result<> Store::settle_status(const DueStatus& status) {
  return database_->write([&](Transaction& sql) {
    return sql.run(
        "UPDATE hook_jobs SET statuses_owed = ?, failures = 0 "
        "WHERE job_id = ? AND statuses_owed > 0",
        status.is_final ? 0 : 1, status.job_id);
  });
}

Result<> Store::postpone_status(const DueStatus& status, Duration pause) {
  return database_->write([&](Transaction& sql) {
    return sql.run("UPDATE hook_jobs SET failures = failures + 1, next_try_at = ? WHERE job_id = ?",
                   sql.now() + pause, status.job_id);
  });
}

}  // namespace kernelfarm::store
