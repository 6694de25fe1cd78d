#include "kernelfarm/store/store.hpp"

#include "schema.hpp"
#include "sqlite_database.hpp"

namespace kernelfarm::store {

Result<Store> Store::open(const Options& options) {
  KF_LET(auto database, open_sqlite(options.file, options.clock));
  KF_TRY(migrate(*database));
  return Store(std::move(database), options.lease);
}

Store::Store(std::unique_ptr<Database> database, Duration lease_duration)
    : database_(std::move(database)), lease_duration_(lease_duration) {}

Store::Store(Store&&) noexcept = default;
Store::~Store() = default;

}  // namespace kernelfarm::store
