#pragma once

#include "kernelfarm/store/records.hpp"

#include "sql.hpp"

namespace kernelfarm::store {

Result<protocol::JobId> insert_job(Transaction& sql, const Submission& submission);
/// See `Store::cancel`.
Result<> request_cancel(Transaction& sql, protocol::JobId id);

}  // namespace kernelfarm::store
