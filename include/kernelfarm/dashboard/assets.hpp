#pragma once

#include <string>
#include <string_view>

#include "kernelfarm/platform/file.hpp"

/// The files of the web page.
namespace kernelfarm::dashboard {

struct Asset {
  std::string_view content_type;
  std::string bytes;
};

/// A file of that name in `overrides`, unless that is empty, replaces the embedded one.
Result<Asset> find_asset(std::string_view name, const fs::path& overrides);

}  // namespace kernelfarm::dashboard
