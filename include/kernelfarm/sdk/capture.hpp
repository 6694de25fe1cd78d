#pragma once

#include <stop_token>

#include "kernelfarm/base/bytes.hpp"
#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::sdk {

/// Streams what `folder` holds as a .tar.gz, without owners or times, so that the same files give
/// the same bytes. Links are not followed; an absolute one into the folder becomes relative.
Result<> capture(const fs::path& folder, const ByteSink& sink, const std::stop_token& stop);

}  // namespace kernelfarm::sdk
