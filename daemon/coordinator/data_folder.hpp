#pragma once

#include "kernelfarm/api/api.hpp"

namespace kernelfarm::coordinator {

/// Opens what a claimed data folder holds, and makes whatever a first start needs.
Result<api::Storage> open_storage(const fs::path& folder, Duration lease);

}  // namespace kernelfarm::coordinator
