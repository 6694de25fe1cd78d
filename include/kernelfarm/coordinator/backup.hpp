#pragma once

#include <cstdint>
#include <stop_token>

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::coordinator {

/// Copies a data folder, in use or not, into a new or empty folder. Gives the bytes copied.
Result<std::uint64_t> back_up(const fs::path& data_folder, const fs::path& backup,
                              const std::stop_token& stop);

/// Makes a new or empty folder the data folder that `backup` holds. Gives the bytes copied.
Result<std::uint64_t> restore(const fs::path& backup, const fs::path& data_folder,
                              const std::stop_token& stop);

}  // namespace kernelfarm::coordinator
