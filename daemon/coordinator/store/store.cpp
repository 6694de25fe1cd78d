#include "kernelfarm/store/store.hpp"

#include "postgres_database.hpp"
#include "schema.hpp"
#include "sqlite_database.hpp"

namespace kernelfarm::store {

Result<Store> Store::open(const Options& options) {
  KF_LET(auto database, options.url.empty()
                            ? open_sqlite(options.file, options.clock ? options.clock : system_now)
                            : open_postgres(options.url, options.clock));
  KF_TRY(migrate(*database));
  return Store(std::move(database), options.lease);
}

Store::Store(std::unique_ptr<Database> database, Duration lease_duration)
    : database_(std::move(database)), lease_duration_(lease_duration) {}

Store::Store(Store&&) noexcept = default;
Store::~Store() = default;

bool Store::is_shared() const {
  return database_->is_shared();
}

Result<Time> Store::now() {
  return database_->read([](Transaction& sql) -> Result<Time> { return sql.now(); });
}

void Store::notify(std::string_view hint) {
  database_->notify(hint);
}

void Store::listen(const HintHandler& on_hint, const std::stop_token& stop) {
  database_->listen(on_hint, stop);
}

}  // namespace kernelfarm::store
