#pragma once

#include "kernelfarm/store/figures.hpp"

#include "sql.hpp"

namespace kernelfarm::store {

Result<CacheSize> measure_cache(Transaction& sql);

}  // namespace kernelfarm::store
