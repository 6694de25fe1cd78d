#include "kernelfarm/platform/folder.hpp"

#include <algorithm>
#include <chrono>
#include <string>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/base/time.hpp"

#include "system.hpp"

namespace kernelfarm::platform {
namespace {

/// Lets the owner change everything below `path`, as far as that is possible.
void make_removable(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (fs::is_directory(status)) {
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
    for (const auto& entry : list_folder(path).value_or({}))
      make_removable(entry);
  } else if (fs::is_regular_file(status)) {
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add, ignored);
  }
}

}  // namespace

Result<> create_folders(const fs::path& folder, Access access) {
  std::error_code ignored;
  if (folder.empty() || fs::is_directory(folder, ignored)) return {};
  const fs::path parent = folder.parent_path();
  // The "parent" of `a/b/` is `a/b`, the folder itself.
  if (parent != folder) {
    KF_TRY(create_folders(parent, folder.has_filename() ? Access::shared : access));
  }
  return system::create_folder(folder, access);
}

Result<std::vector<fs::path>> list_folder(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code reason;
  for (fs::directory_iterator entry(folder, reason); !reason && entry != fs::directory_iterator();
       entry.increment(reason)) {
    entries.push_back(entry->path());
  }
  if (reason && reason != std::errc::no_such_file_or_directory) {
    return os_error(reason, "list the folder " + folder.string());
  }
  std::ranges::sort(entries);
  return entries;
}

Result<> remove_tree(const fs::path& path) {
  std::error_code reason;
  fs::remove_all(path, reason);
  if (!reason) return {};
  make_removable(path);
  fs::remove_all(path, reason);
  if (reason) return os_error(reason, "remove " + path.string());
  return {};
}

Result<std::uint64_t> free_space(const fs::path& folder) {
  std::error_code reason;
  const fs::space_info space = fs::space(folder, reason);
  if (reason) return os_error(reason, "measure the free space of " + folder.string());
  return space.available;
}

Result<File> wait_for_lock(const fs::path& path, const std::stop_token& stop) {
  KF_TRY(create_folders(path.parent_path()));
  KF_LET(auto file, File::open_to_write(path));
  while (true) {
    KF_LET(const bool locked, file.try_lock());
    if (locked) return file;
    if (!sleep_for(std::chrono::milliseconds(50), stop)) {
      return fail(ErrorCode::cancelled, "cancelled while waiting for the lock {}", path.string());
    }
  }
}

Result<File> claim_data_folder(const fs::path& folder) {
  KF_TRY(create_folders(folder, Access::owner_only));
  KF_LET(auto file, File::open_to_write(folder / "lock"));
  KF_LET(const bool locked, file.try_lock());
  if (!locked) {
    return fail(ErrorCode::conflict, "another process is using the data folder {}", folder.string())
        .with_hint("Stop it, or give this one a folder of its own with --data.");
  }
  return file;
}

Result<> require_format(const fs::path& folder, std::string_view what, int version) {
  const fs::path stamp = folder / "format";
  const auto text = read_file(stamp, kibibyte);
  if (text.failed_with(ErrorCode::not_found)) {
    return write_file(stamp, fmt::format("{}\n", version));
  }
  KF_TRY(text);
  const auto found = parse_number<int>(trim(*text));
  if (!found) {
    return fail(ErrorCode::corrupt, "{} does not hold the format number of the {}", stamp.string(),
                what)
        .with_hint("Restore the file, or use an empty folder.");
  }
  if (*found > version) {
    return fail(ErrorCode::incompatible, "the {} in {} has format {}, and this release reads {}",
                what, folder.string(), *found, version)
        .with_hint("A newer release wrote it. Upgrade kernelfarm, or use another folder.");
  }
  if (*found < version) return write_file(stamp, fmt::format("{}\n", version));
  return {};
}

}  // namespace kernelfarm::platform
