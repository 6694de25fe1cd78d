#pragma once

#include "sql.hpp"

namespace kernelfarm::store {

/// Applies the migrations that the database lacks, all or none.
Result<> migrate(Database& database);

}  // namespace kernelfarm::store
