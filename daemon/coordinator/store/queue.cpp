#include "queue.hpp"

namespace kernelfarm::store {
namespace {

struct PoolRow {
  std::string platform;
  int online = 0;
  int busy = 0;
  int declining = 0;
  std::optional<std::string> excuse;
  int drained = 0;
};
BOOST_DESCRIBE_STRUCT(PoolRow, (), (platform, online, busy, declining, excuse, drained))

Result<std::vector<scheduler::PoolStatus>> pools_in(Transaction& sql,
                                                    const std::string& environment) {
  constexpr std::string_view census = R"sql(
      SELECT w.platform, COUNT(*), COUNT(CASE WHEN w.drained = 0 THEN a.worker END),
             COUNT(CASE WHEN w.drained = 0 AND a.worker IS NULL THEN w.declining END),
             MIN(CASE WHEN w.drained = 0 AND a.worker IS NULL
                      THEN w.name || ': ' || w.declining END),
             COUNT(CASE WHEN w.drained = 1 THEN 1 END)
      FROM workers w LEFT JOIN attempts a ON a.worker = w.name AND a.state = 'running'
      WHERE w.service_env_id = ? AND w.online_until > ?
      GROUP BY w.platform)sql";
  KF_LET(const auto rows, sql.all<PoolRow>(census, environment, sql.now()));
  std::vector<scheduler::PoolStatus> pools;
  pools.reserve(rows.size());
  for (const PoolRow& row : rows) {
    pools.push_back({.pool = {.service_env_id = environment, .platform = row.platform},
                     .online = row.online,
                     .busy = row.busy,
                     .declining = row.declining,
                     .excuse = row.excuse,
                     .drained = row.drained});
  }
  return pools;
}

/// Counts the jobs that come first and could take a worker that this one could.
Result<std::int64_t> count_ahead(Transaction& sql, const scheduler::Demand& demand,
                                 const scheduler::QueuedJob& job) {
  constexpr std::string_view rivals = R"sql(
      SELECT COUNT(*) FROM (
        SELECT 1 FROM jobs
        WHERE state = 'queued' AND service_env_id = ?
          AND (system = '' OR ? IN ('', system))
          AND (architecture = '' OR ? IN ('', architecture))
          AND (-priority, id) < (?, ?)
        LIMIT ?) AS ahead)sql";
  return sql.one<std::int64_t>(rivals, demand.service_env_id, demand.system, demand.architecture,
                               -std::int64_t{job.priority}, job.id, scheduler::most_jobs_counted);
}

}  // namespace

Result<std::optional<protocol::JobId>> next_job_for(Transaction& sql, const scheduler::Pool& pool) {
  constexpr std::string_view head_of_line = R"sql(
      SELECT id, priority FROM jobs
      WHERE state = 'queued' AND service_env_id = ? AND system = ? AND architecture = ?
      ORDER BY priority DESC, id LIMIT 1)sql";
  std::optional<scheduler::QueuedJob> next;
  for (const scheduler::Demand& demand : scheduler::demands_met_by(pool)) {
    KF_LET(const auto head, sql.first<scheduler::QueuedJob>(head_of_line, demand.service_env_id,
                                                            demand.system, demand.architecture));
    if (head && (!next || scheduler::runs_before(*head, *next))) next = head;
  }
  if (!next) return std::nullopt;
  return next->id;
}

Result<std::string> QueueView::waiting_for(const protocol::Job& job) {
  const scheduler::Demand demand = scheduler::demand_of(job.request);
  const auto [pools, is_new] = pools_by_environment_.try_emplace(demand.service_env_id);
  if (is_new) {
    KF_LET(pools->second, pools_in(*sql_, demand.service_env_id));
  }
  KF_LET(const std::int64_t ahead,
         count_ahead(*sql_, demand, {.id = job.id, .priority = job.request.priority}));
  return scheduler::waiting_for(demand, pools->second, ahead);
}

}  // namespace kernelfarm::store
