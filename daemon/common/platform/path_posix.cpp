#include "kernelfarm/platform/path.hpp"

namespace kernelfarm::platform {

fs::path absolute_path(const fs::path& path, std::error_code& reason) {
  return fs::absolute(path, reason);
}

fs::path normal_path(const fs::path& absolute) {
  return absolute.lexically_normal();
}

fs::path real_path(const fs::path& path, std::error_code& reason) {
  return fs::canonical(path, reason);
}

bool is_link(const fs::path& path) {
  std::error_code missing;
  return fs::is_symlink(path, missing);
}

bool links_are_mirrors() {
  return false;
}

}  // namespace kernelfarm::platform
