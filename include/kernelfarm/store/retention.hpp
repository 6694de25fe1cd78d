#pragma once

#include <cstdint>

#include "kernelfarm/base/time.hpp"
#include "kernelfarm/protocol/job.hpp"
#include "kernelfarm/store/blobs.hpp"

namespace kernelfarm::store {

/// A finished job that still has its log and artifacts.
struct KeptJob {
  protocol::JobId id = 0;
  int attempts = 0;
  Time finished_at;
};
BOOST_DESCRIBE_STRUCT(KeptJob, (), (id, attempts, finished_at))

/// What a job stored, and shared with no other job.
struct ReleasedFiles {
  Condemned blobs;
  std::uint64_t size = 0;  ///< Of those and its logs.
};

}  // namespace kernelfarm::store
