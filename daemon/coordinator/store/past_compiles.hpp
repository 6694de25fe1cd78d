#pragma once

#include <string>
#include <vector>

#include "kernelfarm/protocol/job.hpp"

#include "sql.hpp"

namespace kernelfarm::store {

/// Remembers what the compiles of an attempt on `worker` cost, and forgets the stalest.
Result<> record_costs(Transaction& sql, const std::string& track_id, const std::string& worker,
                      std::vector<protocol::Compile> compiles);

}  // namespace kernelfarm::store
