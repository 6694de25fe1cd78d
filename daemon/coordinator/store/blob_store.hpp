#pragma once

#include <optional>
#include <string>

#include "sql.hpp"

namespace kernelfarm::store {

Result<std::optional<std::string>> blob_store_location_in(Transaction& sql);

}  // namespace kernelfarm::store
