#pragma once

#include <string_view>

#include "kernelfarm/api/api.hpp"

namespace kernelfarm::coordinator {

constexpr std::string_view cache_folder_name = "cache";
constexpr std::string_view database_name = "farm.sqlite";
/// Held by a backup and by retention, so that nothing is removed from under a copy.
constexpr std::string_view backup_lock_name = "backup.lock";

/// Opens what a claimed data folder holds, and makes whatever a first start needs.
Result<api::Storage> open_storage(const fs::path& folder, Duration lease);

}  // namespace kernelfarm::coordinator
