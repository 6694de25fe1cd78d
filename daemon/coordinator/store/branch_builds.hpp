#pragma once

#include "kernelfarm/protocol/job.hpp"

#include "sql.hpp"

namespace kernelfarm::store {

/// Says in `failure` how the last branch build before `job` fared, if there was one.
Result<> compare_with_branch(Transaction& sql, const protocol::Job& job,
                             protocol::Summary& failure);

}  // namespace kernelfarm::store
