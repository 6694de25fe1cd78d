#include "kernelfarm/base/text.hpp"
#include "kernelfarm/protocol/json.hpp"
#include "kernelfarm/store/store.hpp"

#include "tokens.hpp"

namespace kernelfarm::store {
namespace {

struct NameHolder {
  std::string credential_sha256;
  Time online_until;
};
BOOST_DESCRIBE_STRUCT(NameHolder, (), (credential_sha256, online_until))

struct WorkerRow {
  std::string facts;
  std::optional<std::string> declining;
  Time last_seen_at;
  Time online_until;
  std::optional<protocol::JobId> job_id;
  bool drained = false;
};
BOOST_DESCRIBE_STRUCT(WorkerRow, (),
                      (facts, declining, last_seen_at, online_until, job_id, drained))

/// Takes the name from an offline worker with another credential, which then no longer works.
Result<> free_name(Transaction& sql, const std::string& name, const std::string& credential) {
  KF_LET(const auto holder,
         sql.first<NameHolder>("SELECT credential_sha256, online_until FROM workers WHERE name = ?",
                               name));
  if (!holder || holder->credential_sha256 == credential) return {};
  if (holder->online_until > sql.now()) {
    return fail(ErrorCode::conflict, "another worker named {} is online", name)
        .with_hint(fmt::format("Give this one another --name. If the other has stopped, the name "
                               "is free in {}.",
                               format_duration(holder->online_until - sql.now())));
  }
  // The newcomer counts its starts afresh.
  KF_TRY(sql.run("UPDATE workers SET session = '' WHERE name = ?", name));
  return delete_token(sql, holder->credential_sha256);
}

/// A worker that comes back under a new name keeps its credential, and its old name is dropped.
Result<> free_credential(Transaction& sql, const std::string& name, const std::string& credential) {
  KF_LET(const auto token, find_token(sql, credential));
  if (!token) return {};
  if (!token->allows(Scope::work)) {
    return fail(ErrorCode::conflict, "the credential is already in use as a token")
        .with_hint("A worker makes a random credential of its own.");
  }
  if (token->name == name) return {};
  KF_TRY(sql.run("DELETE FROM workers WHERE name = ?", token->name));
  return delete_token(sql, credential);
}

Result<std::vector<protocol::Worker>> all_workers(Transaction& sql) {
  constexpr std::string_view roster = R"sql(
      SELECT w.facts, w.declining, w.last_seen_at, w.online_until, a.job_id, w.drained
      FROM workers w LEFT JOIN attempts a ON a.worker = w.name AND a.state = 'running'
      ORDER BY w.name)sql";
  KF_LET(const auto rows, sql.all<WorkerRow>(roster));
  std::vector<protocol::Worker> found;
  for (const WorkerRow& row : rows) {
    KF_LET(auto facts, protocol::from_json<protocol::WorkerFacts>(row.facts));
    found.push_back({std::move(facts), row.online_until > sql.now(), row.job_id, row.declining,
                     row.last_seen_at, row.drained});
  }
  return found;
}

Result<std::vector<protocol::Worker>> selected_workers(Transaction& sql,
                                                       const protocol::WorkerSelection& selection) {
  const std::optional<std::string>& environment = selection.service_env_id;
  KF_LET(auto workers, all_workers(sql));
  std::erase_if(workers, [&](const protocol::Worker& worker) {
    return !matches_glob(selection.pattern, worker.name) ||
           (environment && *environment != worker.service_env_id);
  });
  if (!workers.empty()) return workers;
  return fail(ErrorCode::not_found, "no worker{} matches `{}`",
              environment ? " in " + *environment : "", selection.pattern)
      .with_hint("`kernelfarm workers list` shows their names. Quote a pattern that holds * or ?.");
}

}  // namespace

Result<> Store::enrol(const protocol::WorkerFacts& facts, const std::string& credential_sha256) {
  constexpr std::string_view upsert = R"sql(
      INSERT INTO workers (name, credential_sha256, service_env_id, platform, facts, last_seen_at,
                           online_until)
      VALUES (?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT (name) DO UPDATE SET
        credential_sha256 = excluded.credential_sha256, service_env_id = excluded.service_env_id,
        platform = excluded.platform, facts = excluded.facts, last_seen_at = excluded.last_seen_at,
        online_until = excluded.online_until, latest_call = workers.latest_call + 1)sql";
  return database_->write([&](Transaction& sql) -> Result<> {
    KF_TRY(free_name(sql, facts.name, credential_sha256));
    KF_TRY(free_credential(sql, facts.name, credential_sha256));
    KF_TRY(insert_token(sql, credential_sha256, {.name = facts.name, .scopes = {Scope::work}}));
    return sql.run(upsert, facts.name, credential_sha256, facts.service_env_id, facts.platform,
                   protocol::to_json(facts), sql.now(), sql.now() + lease_duration_);
  });
}

Result<std::vector<protocol::Worker>> Store::workers() {
  return database_->read([](Transaction& sql) { return all_workers(sql); });
}

Result<std::vector<protocol::Worker>> Store::set_drained(const protocol::WorkerSelection& selection,
                                                         bool drained) {
  return database_->write([&](Transaction& sql) -> Result<std::vector<protocol::Worker>> {
    KF_LET(auto selected, selected_workers(sql, selection));
    for (protocol::Worker& worker : selected) {
      KF_TRY(sql.run("UPDATE workers SET drained = ? WHERE name = ?", drained, worker.name));
      worker.drained = drained;
    }
    return selected;
  });
}

}  // namespace kernelfarm::store
