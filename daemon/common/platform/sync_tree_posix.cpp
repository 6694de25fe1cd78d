#include <fcntl.h>
#include <unistd.h>

#include "kernelfarm/platform/folder.hpp"

#include "errno_posix.hpp"

namespace kernelfarm::platform {

// One flush of the volume costs far less than one for each of thousands of files.
Result<> sync_tree(const fs::path& folder) {
  const int opened = ::open(folder.c_str(), O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) return last_error("open the folder", folder);
  Result<> synced;
  if (::syncfs(opened) != 0) synced = last_error("sync the files in", folder);
  ::close(opened);
  return synced;
}

}  // namespace kernelfarm::platform
