#pragma once

#include <system_error>

#include "kernelfarm/platform/file.hpp"

/// MinGW's std::filesystem knows neither UNC shares nor links, so these stand in for it.
namespace kernelfarm::platform {

/// As `fs::absolute`.
fs::path absolute_path(const fs::path& path, std::error_code& reason);

/// As `lexically_normal`, for an absolute path.
fs::path normal_path(const fs::path& absolute);

/// As `fs::canonical`.
fs::path real_path(const fs::path& path, std::error_code& reason);

/// Whether `path` is a symbolic link or a junction.
bool is_link(const fs::path& path);

/// True on Windows, where a symbolic link needs a privilege. There `create_link` mirrors what the
/// target holds at that moment with hard links, and makes nothing for a missing target.
bool links_are_mirrors();

}  // namespace kernelfarm::platform
