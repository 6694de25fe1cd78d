#include <system_error>

#include "kernelfarm/platform/folder.hpp"

namespace kernelfarm::platform {
namespace {

/// Flushing needs the right to write, also for a read-only file.
Result<> sync_any_file(const fs::path& path, fs::perms mode) {
  std::error_code ignored;
  fs::permissions(path, fs::perms::owner_write, fs::perm_options::add, ignored);
  KF_LET(File file, File::open_to_write(path));
  fs::permissions(path, mode, ignored);
  return file.sync();
}

}  // namespace

// Only administrators may flush a whole volume.
Result<> sync_tree(const fs::path& folder) {
  KF_LET(const auto entries, list_folder(folder));
  for (const fs::path& entry : entries) {
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(entry, ignored);
    if (fs::is_directory(status)) KF_TRY(sync_tree(entry));
    if (fs::is_regular_file(status)) KF_TRY(sync_any_file(entry, status.permissions()));
  }
  return {};
}

}  // namespace kernelfarm::platform
