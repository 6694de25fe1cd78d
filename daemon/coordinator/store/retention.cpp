#include "kernelfarm/store/retention.hpp"

#include "kernelfarm/store/store.hpp"

#include "logs.hpp"
#include "sql.hpp"

namespace kernelfarm::store {
namespace {

struct HeldBlobRow {
  std::string sha256;
  std::uint64_t size = 0;
};
BOOST_DESCRIBE_STRUCT(HeldBlobRow, (), (sha256, size))

}  // namespace

Result<std::uint64_t> Store::stored_size() {
  constexpr std::string_view sum = R"sql(
      SELECT SUM(size) FROM (
        SELECT a.log_size AS size FROM jobs j JOIN attempts a ON a.job_id = j.id
          WHERE j.files_removed_at IS NULL
        UNION ALL SELECT MAX(size) FROM job_blobs GROUP BY sha256) AS files)sql";
  return database_->read([&](Transaction& sql) { return sql.one<std::uint64_t>(sum); });
}

Result<std::vector<KeptJob>> Store::oldest_kept_jobs(int limit) {
  constexpr std::string_view oldest = R"sql(
      SELECT id, attempt, finished_at FROM jobs
      WHERE files_removed_at IS NULL AND finished_at IS NOT NULL
      ORDER BY finished_at, id LIMIT ?)sql";
  return database_->read([&](Transaction& sql) { return sql.all<KeptJob>(oldest, limit); });
}

Result<OwnFiles> Store::own_files(protocol::JobId id) {
  constexpr std::string_view unshared = R"sql(
      SELECT sha256, size FROM job_blobs own WHERE job_id = ? AND NOT EXISTS (
        SELECT 1 FROM job_blobs other
        WHERE other.sha256 = own.sha256 AND other.job_id <> own.job_id))sql";
  return database_->read([&](Transaction& sql) -> Result<OwnFiles> {
    OwnFiles files;
    KF_LET(files.size,
           sql.one<std::uint64_t>("SELECT SUM(log_size) FROM attempts WHERE job_id = ?", id));
    KF_LET(const auto blobs, sql.all<HeldBlobRow>(unshared, id));
    for (const HeldBlobRow& blob : blobs) {
      files.blobs.push_back(blob.sha256);
      files.size += blob.size;
    }
    return files;
  });
}

Result<> Store::record_files_removed(protocol::JobId id) {
  return database_->write([&](Transaction& sql) -> Result<> {
    KF_TRY(sql.run("DELETE FROM job_blobs WHERE job_id = ?", id));
    KF_TRY(drop_logs_of(sql, id));
    return sql.run("UPDATE jobs SET files_removed_at = ? WHERE id = ?", sql.now(), id);
  });
}

Result<> Store::check_files_kept(protocol::JobId id) {
  return database_->read([&](Transaction& sql) -> Result<> {
    KF_LET(
        const auto removed_at,
        sql.first<Time>(
            "SELECT files_removed_at FROM jobs WHERE id = ? AND files_removed_at IS NOT NULL", id));
    if (!removed_at) return {};
    return fail(ErrorCode::not_found, "retention removed the log and artifacts of job {} at {}", id,
                format_time(*removed_at))
        .with_hint(fmt::format("`kernelfarm job retry {}` builds its commit again.", id));
  });
}

}  // namespace kernelfarm::store
