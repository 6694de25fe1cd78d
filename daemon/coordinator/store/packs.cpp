#include "packs.hpp"

#include "kernelfarm/store/store.hpp"

#include "attempts.hpp"

namespace kernelfarm::store {

Result<> hold_pack_for(Transaction& sql, protocol::JobId job, const protocol::Pack& pack) {
  constexpr std::string_view upsert = R"sql(
      INSERT INTO packs (sha256, size) VALUES (?, ?)
      ON CONFLICT (sha256) DO UPDATE SET size = excluded.size, condemned_until = NULL
      WHERE COALESCE(packs.condemned_until, 0) <= ? RETURNING size)sql";
  KF_LET(const auto kept, sql.first<std::uint64_t>(upsert, pack.sha256, pack.size, sql.now()));
  if (!kept) {
    return fail(ErrorCode::conflict, "an old copy of pack {} is being removed", pack.sha256)
        .with_hint("Send it again in a moment.");
  }
  return sql.run("INSERT INTO pack_holds VALUES (?, ?) ON CONFLICT DO NOTHING", job, pack.sha256);
}

Result<bool> holds_pack(Transaction& sql, protocol::JobId job, const std::string& sha256) {
  return sql.one<bool>("SELECT COUNT(*) FROM pack_holds WHERE job_id = ? AND sha256 = ?", job,
                       sha256);
}

Result<> require_pack(Transaction& sql, protocol::JobId job, const protocol::Pack& pack) {
  KF_LET(const bool is_held, holds_pack(sql, job, pack.sha256));
  if (is_held) return {};
  return fail(ErrorCode::invalid_input, "pack {:.100} was not sent for job {}", pack.sha256, job)
      .with_hint("Send a pack before naming it.");
}

Result<> Store::hold_pack(const Lease& lease, const protocol::Pack& pack) {
  return database_->write([&](Transaction& sql) -> Result<> {
    KF_TRY(require_lease(sql, lease));
    return hold_pack_for(sql, lease.attempt.job_id, pack);
  });
}

Result<> Store::lose_pack(const std::string& sha256) {
  return database_->write([&](Transaction& sql) {
    return sql.run("DELETE FROM cache_entries WHERE pack_sha256 = ?", sha256);
  });
}

Result<std::vector<std::string>> Store::condemn_packs(int limit) {
  constexpr std::string_view release = R"sql(
      DELETE FROM pack_holds WHERE EXISTS (
        SELECT 1 FROM jobs j WHERE j.id = pack_holds.job_id AND j.finished_at IS NOT NULL))sql";
  constexpr std::string_view condemn = R"sql(
      UPDATE packs SET condemned_until = ? WHERE sha256 IN (
        SELECT sha256 FROM packs p
        WHERE COALESCE(condemned_until, 0) <= ?
          AND NOT EXISTS (SELECT 1 FROM pack_holds h WHERE h.sha256 = p.sha256)
          AND NOT EXISTS (SELECT 1 FROM cache_entries e WHERE e.pack_sha256 = p.sha256)
        LIMIT ?)
      RETURNING sha256)sql";
  return database_->write([&](Transaction& sql) -> Result<std::vector<std::string>> {
    KF_TRY(sql.run(release));
    return sql.all<std::string>(condemn, sql.now() + pack_removal_time, sql.now(), limit);
  });
}

Result<> Store::forget_packs(const std::vector<std::string>& removed) {
  return database_->write([&](Transaction& sql) -> Result<> {
    for (const std::string& sha256 : removed) {
      KF_TRY(sql.run("DELETE FROM packs WHERE sha256 = ? AND condemned_until IS NOT NULL", sha256));
    }
    return {};
  });
}

}  // namespace kernelfarm::store
