#include "kernelfarm/coordinator/backup.hpp"

#include <algorithm>
#include <string>
#include <system_error>
#include <utility>

#include "kernelfarm/base/log.hpp"
#include "kernelfarm/platform/folder.hpp"
#include "kernelfarm/platform/path.hpp"
#include "kernelfarm/store/snapshot.hpp"

#include "blob_store.hpp"
#include "data_folder.hpp"

namespace kernelfarm::coordinator {
namespace {

constexpr int backup_format = 1;
constexpr std::string_view backup_contents = "data";

bool is_existing_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// Everything else is copied, so a new kind of stored file needs no mention here.
bool is_left_out_of_copy(const fs::path& path) {
  const std::string name = path.filename().string();
  const bool is_compile_cache =
      name == cache_folder_name && (is_existing_file(path.parent_path() / database_name) ||
                                    is_existing_file(path.parent_path() / blob_store_stamp));
  return name == "lock" || name == backup_lock_name || name == "lost+found" ||
         name.starts_with(database_name) || name.starts_with(".staged-") || is_compile_cache;
}

Result<std::uint64_t> copy_stored_file(const fs::path& from, const fs::path& to,
                                       const std::stop_token& stop) {
  KF_LET(auto source, platform::File::open_to_read(from));
  KF_LET(const std::uint64_t size, source.size());
  KF_LET(auto copy,
         platform::AtomicFile::create_in(to.parent_path(), platform::Access::owner_only));
  const auto append = [&](std::string_view bytes) -> Result<> {
    if (stop.stop_requested()) return fail(ErrorCode::cancelled, "the copy was cancelled");
    return copy.append(bytes);
  };
  KF_TRY(pump(platform::stream_file(std::move(source), 0, size), append));
  KF_TRY(copy.commit(to));
  return size;
}

Result<std::uint64_t> copy_stored_files(const fs::path& from, const fs::path& to,
                                        const std::stop_token& stop) {
  KF_TRY(platform::create_folders(to, platform::Access::owner_only));
  KF_LET(const auto entries, platform::list_folder(from));
  std::uint64_t total = 0;
  for (const fs::path& entry : entries) {
    if (is_left_out_of_copy(entry)) continue;
    const fs::path target = to / entry.filename();
    std::error_code ignored;
    KF_LET(const std::uint64_t size, fs::is_directory(entry, ignored)
                                         ? copy_stored_files(entry, target, stop)
                                         : copy_stored_file(entry, target, stop));
    total += size;
  }
  KF_TRY(platform::sync_folder(to));
  return total;
}

/// Refuses a `to` in which a copy of `from` would replace something, or would copy itself.
Result<> check_copy_destination(const fs::path& from, const fs::path& to) {
  std::error_code status;
  const fs::path source = platform::real_path(from, status);
  if (status) return os_error(status, "find " + from.string());
  for (fs::path above = to; above.has_relative_path(); above = above.parent_path()) {
    if (platform::real_path(above, status) == source) {
      return fail(ErrorCode::invalid_input, "{} is within {}", to.string(), from.string())
          .with_hint("Choose a folder outside it.");
    }
  }
  KF_LET(const auto entries, platform::list_folder(to));
  if (std::any_of(entries.begin(), entries.end(),
                  [](const fs::path& entry) { return entry.filename() != "lost+found"; })) {
    return fail(ErrorCode::invalid_input, "{} is not empty", to.string())
        .with_hint("Choose a new folder, or move this one aside.");
  }
  return {};
}

Result<> warn_of_blob_store(const fs::path& snapshot) {
  KF_LET(const auto location, store::blob_store_named_by(snapshot));
  if (location) {
    log::warning("the artifacts and SDK archives are in the blob store {}: back it up next",
                 *location);
  }
  return {};
}

}  // namespace

Result<std::uint64_t> back_up(const fs::path& data_folder, const fs::path& backup,
                              const std::stop_token& stop) {
  if (is_postgresql_farm(data_folder)) {
    return fail(ErrorCode::invalid_input, "the farm of {} is in PostgreSQL", data_folder.string())
        .with_hint("Back it up with `pg_dump --format custom`, and then copy its blob store.");
  }
  KF_TRY(require_database_in(data_folder));
  KF_TRY(check_copy_destination(data_folder, backup));
  KF_LET(const auto lock, platform::wait_for_lock(data_folder / backup_lock_name, stop));

  const fs::path contents = backup / backup_contents;
  KF_TRY(platform::create_folders(contents, platform::Access::owner_only));
  // Files are stored before the database names them, so a later copy has all that the snapshot
  // does.
  KF_TRY(store::write_snapshot(data_folder / database_name, contents / database_name));
  KF_TRY(warn_of_blob_store(contents / database_name));
  KF_LET(auto snapshot, platform::File::open_to_write(contents / database_name));
  KF_TRY(snapshot.sync());
  KF_LET(const std::uint64_t database_size, snapshot.size());
  KF_LET(const std::uint64_t files_size, copy_stored_files(data_folder, contents, stop));
  // The stamp comes last, and so marks a backup as complete.
  KF_TRY(platform::require_format(backup, "backup", backup_format));
  return database_size + files_size;
}

Result<std::uint64_t> restore(const fs::path& backup, const fs::path& data_folder,
                              const std::stop_token& stop) {
  const fs::path contents = backup / backup_contents;
  if (!is_existing_file(backup / "format") || !is_existing_file(contents / database_name)) {
    return fail(ErrorCode::invalid_input, "cannot find a complete backup in {}", backup.string())
        .with_hint("Give the --out folder of a `kernelfarm backup` that succeeded.");
  }
  KF_TRY(platform::require_format(backup, "backup", backup_format));
  KF_TRY(check_copy_destination(backup, data_folder));
  KF_LET(const auto lock, platform::claim_data_folder(data_folder));

  KF_LET(const std::uint64_t files_size, copy_stored_files(contents, data_folder, stop));
  KF_LET(const std::uint64_t database_size,
         copy_stored_file(contents / database_name, data_folder / database_name, stop));
  return database_size + files_size;
}

}  // namespace kernelfarm::coordinator
