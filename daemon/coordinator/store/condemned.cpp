#include "condemned.hpp"

#include <utility>

#include "kernelfarm/store/store.hpp"

namespace kernelfarm::store {

Result<Condemned> condemn(Transaction& sql, BlobKind kind, std::vector<std::string> blobs) {
  constexpr std::string_view upsert = R"sql(
      INSERT INTO condemned_blobs VALUES (?, ?, ?)
      ON CONFLICT (kind, sha256) DO UPDATE SET term_ends_at = excluded.term_ends_at)sql";
  const Time until = sql.now() + removal_term;
  for (const std::string& sha256 : blobs) {
    KF_TRY(sql.run(upsert, kind, sha256, until));
  }
  return Condemned{.kind = kind, .until = until, .blobs = std::move(blobs)};
}

Result<> reprieve(Transaction& sql, BlobKind kind, const std::string& sha256) {
  KF_LET(const auto until,
         sql.first<Time>("SELECT term_ends_at FROM condemned_blobs WHERE kind = ? AND sha256 = ?",
                         kind, sha256));
  if (!until) return {};
  if (*until > sql.now()) {
    return fail(ErrorCode::conflict, "an old copy of {} {} is being removed", name_of(kind), sha256)
        .with_hint("Send it again in a moment.");
  }
  return sql.run("DELETE FROM condemned_blobs WHERE kind = ? AND sha256 = ?", kind, sha256);
}

Result<Condemned> Store::condemn_leftovers(BlobKind kind, int limit) {
  constexpr std::string_view left =
      "SELECT sha256 FROM condemned_blobs WHERE kind = ? AND term_ends_at <= ? LIMIT ?";
  return database_->write([&](Transaction& sql) -> Result<Condemned> {
    KF_LET(auto blobs, sql.all<std::string>(left, kind, sql.now(), limit));
    return condemn(sql, kind, std::move(blobs));
  });
}

Result<> Store::end_removal(const Condemned& condemned, Removal removal) {
  // The term tells our rows from those that another coordinator has taken over.
  constexpr std::string_view forget =
      "DELETE FROM condemned_blobs WHERE kind = ? AND sha256 = ? AND term_ends_at = ?";
  constexpr std::string_view leave = R"sql(
      UPDATE condemned_blobs SET term_ends_at = 0
      WHERE kind = ? AND sha256 = ? AND term_ends_at = ?)sql";
  return database_->write([&](Transaction& sql) -> Result<> {
    for (std::size_t i = 0; i < condemned.blobs.size(); ++i) {
      if (i >= removal.done && i < removal.begun) continue;
      KF_TRY(sql.run(i < removal.done ? forget : leave, condemned.kind, condemned.blobs[i],
                     condemned.until));
    }
    return {};
  });
}

}  // namespace kernelfarm::store
