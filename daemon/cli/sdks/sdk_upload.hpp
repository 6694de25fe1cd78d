#pragma once

#include <stop_token>

#include "kernelfarm/client/farm_client.hpp"

#include "output/console.hpp"

namespace kernelfarm::cli {

/// Stores on the coordinator the file, folder or URL that `source.url` names, and gives the archive
/// that the coordinator then serves. If `source` has a digest, other bytes fail as `corrupt`.
Result<protocol::Archive> upload_archive(client::FarmClient& farm, const protocol::Archive& source,
                                         Console& console, const std::stop_token& stop);

}  // namespace kernelfarm::cli
