#include "kernelfarm/store/snapshot.hpp"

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

}  // namespace kernelfarm::store
