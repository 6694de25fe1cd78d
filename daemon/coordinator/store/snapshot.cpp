#include "kernelfarm/store/snapshot.hpp"

#include "blob_store.hpp"
#include "sqlite_connection.hpp"

namespace kernelfarm::store {

Result<> write_snapshot(const std::filesystem::path& database, const std::filesystem::path& copy) {
  KF_LET(const auto connection, SqliteConnection::open(database, system_now));
  const Result<> written = connection->run("VACUUM INTO ?", copy.string());
  if (written.failed_with(ErrorCode::disk_full)) {
    return fail(ErrorCode::disk_full, "there is no room for {}", copy.string())
        .with_hint("Free space on that disk, or choose another.");
  }
  KF_TRY(written);
  return {};
}

Result<std::optional<std::string>> blob_store_named_by(const std::filesystem::path& snapshot) {
  KF_LET(const auto connection, SqliteConnection::open(snapshot, system_now));
  KF_LET(const bool has_table,
         connection->one<bool>("SELECT COUNT(*) FROM sqlite_master WHERE name = 'blob_store'"));
  if (!has_table) return std::optional<std::string>();
  return blob_store_location_in(*connection);
}

}  // namespace kernelfarm::store
