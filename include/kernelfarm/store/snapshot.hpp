#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kernelfarm/base/result.hpp"

namespace kernelfarm::store {

/// Copies a database as of one moment to a new file, without holding up a process that writes it.
Result<> write_snapshot(const std::filesystem::path& database, const std::filesystem::path& copy);

/// The location of the blob store that a snapshot of any release's database names, if it does.
Result<std::optional<std::string>> blob_store_named_by(const std::filesystem::path& snapshot);

}  // namespace kernelfarm::store
