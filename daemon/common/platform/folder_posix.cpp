#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "kernelfarm/platform/folder.hpp"

#include "errno_posix.hpp"
#include "system.hpp"

namespace kernelfarm::platform {

Result<> system::create_folder(const fs::path& folder, Access access) {
  if (::mkdir(folder.c_str(), access == Access::owner_only ? 0700 : 0777) == 0) return {};
  const Error failure = last_error("create the folder", folder);
  std::error_code ignored;
  if (fs::is_directory(folder, ignored)) return {};
  return failure;
}

Result<> rename(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) return last_error("move a file to", to);
  return sync_folder(to.parent_path());
}

Result<> sync_folder(const fs::path& folder) {
  const int opened = ::open(folder.empty() ? "." : folder.c_str(), O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) return last_error("open the folder", folder);
  Result<> synced;
  // EINVAL comes from the file systems that have no such operation.
  if (uninterrupted([&] { return ::fsync(opened); }) != 0 && errno != EINVAL) {
    synced = last_error("sync the folder", folder);
  }
  ::close(opened);
  return synced;
}

Result<> create_link(const fs::path& target, const fs::path& link) {
  if (::symlink(target.c_str(), link.c_str()) != 0) return last_error("create the link", link);
  return {};
}

}  // namespace kernelfarm::platform
