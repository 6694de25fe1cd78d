#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernelfarm/base/time.hpp"

/// The messages about workers that Slurm starts.
namespace kernelfarm::protocol {

enum class AllocationState {
  submitting,  ///< Slurm is not yet known to have it.
  pending,
  starting,  ///< It has a node, and its worker has yet to enrol.
  working,
  cancelling,
  ended,
  cancelled,  ///< By the farm, before it began.
  failed,
};
BOOST_DESCRIBE_ENUM(AllocationState, submitting, pending, starting, working, cancelling, ended,
                    cancelled, failed)

constexpr bool is_finished(AllocationState state) {
  return state == AllocationState::ended || state == AllocationState::cancelled ||
         state == AllocationState::failed;
}

/// One Slurm job, for one worker.
struct Allocation {
  std::string worker;
  AllocationState state = AllocationState::submitting;
  std::optional<std::int64_t> slurm_job_id;
  std::optional<std::string> node;
  std::optional<std::string> reason;  ///< Why it is pending, or why it finished.
  Time created_at;
  std::optional<Time> finished_at;
};
BOOST_DESCRIBE_STRUCT(Allocation, (),
                      (worker, state, slurm_job_id, node, reason, created_at, finished_at))

struct Pool {
  std::string name;
  std::string service_env_id;
  std::string platform;
  std::optional<std::string> partition;
  int max_workers = 0;                  ///< 0 for a pool that has left the configuration.
  std::optional<std::string> problem;   ///< Its last failure, until a worker enrols again.
  std::optional<Time> paused_until;     ///< Because of that problem.
  std::vector<Allocation> allocations;  ///< Newest first, with the last few that finished.
};
BOOST_DESCRIBE_STRUCT(Pool, (),
                      (name, service_env_id, platform, partition, max_workers, problem,
                       paused_until, allocations))

struct PoolList {
  std::vector<Pool> pools;
};
BOOST_DESCRIBE_STRUCT(PoolList, (), (pools))

}  // namespace kernelfarm::protocol
