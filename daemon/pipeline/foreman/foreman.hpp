#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "kernelfarm/launcher/launch.hpp"
#include "kernelfarm/pipeline/turns.hpp"

#include "job_cache.hpp"
#include "placement.hpp"
#include "tally.hpp"

namespace kernelfarm::pipeline {

/// Sees each of one build's commands through: a GPU compile is replayed from the cache or placed,
/// run and stored, and any other command runs once it has a seat. Thread-safe.
class Foreman {
 public:
  /// What the foreman needs to know of the build step.
  struct Site {
    cache::Surroundings surroundings;
    protocol::CacheScopes scopes;
    Stopwatch step_watch;
  };
  /// As `Spreader::place`.
  using Place = std::function<Placement(launcher::Launch&, const Wanted&)>;

  Foreman(const protocol::Plan& plan, const Machine& machine, FarmLink farm, Site site,
          Journal& journal);

  void conduct(launcher::Launch& launch, const Place& place);
  /// The `Triage` of a look-ahead. Other jobs wait for a miss as if its launch had come, unless
  /// this job is itself kept waiting.
  Result<std::optional<Wanted>> triage(launcher::Launch& launch);

  /// Once no launch is left: lets other jobs have the keys that were not compiled, waits briefly
  /// for uploads, and logs the totals.
  void close(const std::stop_token& stop);

 private:
  /// A GPU compile that can be cached, on its way.
  struct Task {
    launcher::Launch& launch;
    JobCache& cache;
    cache::Fingerprint fingerprint;
    Wanted wanted;
    protocol::Compile listed;  ///< As the report will show it.
    double scan_seconds = 0;
  };
  /// A compile that has succeeded.
  struct Made {
    Result<protocol::Pack> result;  ///< On the shelf.
    protocol::CompileCost cost;
    bool by_helper = false;
  };

  /// Fails with the reason to bypass the cache.
  Result<Task> examine(launcher::Launch& launch);
  void bypass(launcher::Launch& launch, const Error& reason);
  /// From the cache or by a compile. The caller has the key's turn.
  void answer(Task& task, const Place& place);
  Finding await_finding(Task& task);
  /// Gives whether the hit was sound.
  bool replay(Task& task, const Finding::Hit& hit);
  void audit(Task& task, const Finding::Hit& hit, const Place& place);
  /// Nothing if the compile failed or its launcher went.
  std::optional<Made> make(Task& task, const Place& place);
  void store(Task& task, const Made& made);
  /// Fails for a result that other jobs must not get.
  Result<> check_shareable(const Task& task, const Made& made) const;
  /// Gives the cost of a success. A compile that is killed for memory gets another seat, alone.
  std::optional<protocol::CompileCost> run_compile(launcher::Launch& launch, const Wanted& compile,
                                                   Admission::Seat& seat);

  [[nodiscard]] Admission::Seat seat_for(const launcher::Launch& launch, const Need& need) const;
  /// The same for a key throughout the job.
  [[nodiscard]] bool is_due_for_audit(const std::string& key) const;
  [[nodiscard]] std::string shown(const std::string& path) const;

  const protocol::Plan& plan_;
  const Machine& machine_;
  Journal& journal_;
  cache::Surroundings surroundings_;
  std::string audit_salt_;
  Tally tally_;
  Turns turns_;
  std::optional<JobCache> cache_;  ///< None on a machine without a shelf.
};

}  // namespace kernelfarm::pipeline
