#include "blob_store.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/base/log.hpp"
#include "kernelfarm/base/text.hpp"

#include "data_folder.hpp"

namespace kernelfarm::coordinator {
namespace {

using Objects = std::shared_ptr<blob::ObjectStore>;

constexpr int blob_store_format = 1;
constexpr int blobs_to_sample = 10;

std::string stamp_of(const store::BlobStoreRecord& record) {
  return fmt::format("{} {}", blob_store_format, record.farm_id);
}

Result<> check_stamp(std::string_view stamp, const store::BlobStoreRecord& record,
                     const std::string& location) {
  if (stamp == stamp_of(record)) return {};
  const std::optional<int> format = parse_number<int>(stamp.substr(0, stamp.find(' ')));
  if (!format) {
    return fail(ErrorCode::corrupt, "`{}` in the blob store {} is damaged", blob_store_stamp,
                location)
        .with_hint(fmt::format("If it is this farm's store, write `{}` there.", stamp_of(record)));
  }
  if (*format > blob_store_format) {
    return fail(ErrorCode::incompatible,
                "the blob store {} has format {}, and this release reads {}", location, *format,
                blob_store_format)
        .with_hint("A newer release wrote it. Upgrade kernelfarm.");
  }
  return fail(ErrorCode::invalid_input, "the blob store {} belongs to another farm", location)
      .with_hint("Each would remove the other's files. Check --blob-store, --database and --data.");
}

/// One is enough, as a job may hold a blob that it never came to store.
Result<bool> lacks_all(const Objects& objects, std::string_view folder,
                       const std::vector<std::string>& sample) {
  const blob::ContentStore files = content_in(objects, folder);
  for (const std::string& sha256 : sample) {
    const Result<std::uint64_t> size = files.size_of(sha256);
    if (size.failed_with(ErrorCode::not_found)) continue;
    KF_TRY(size);
    return false;
  }
  return !sample.empty();
}

std::string last_resort_for(const store::BlobStoreRecord& record) {
  return fmt::format("If they are lost for good, write `{}` into a file `{}` in the new store.",
                     stamp_of(record), blob_store_stamp);
}

/// False for a store without a stamp, if the farm has had none. Fails for any other store.
Result<bool> has_own_stamp(const Objects& objects, const store::BlobStoreRecord& record) {
  const Result<std::string> stamp = objects->read(blob_store_stamp, {.length = kibibyte});
  if (!stamp.failed_with(ErrorCode::not_found)) {
    KF_TRY(stamp);
    KF_TRY(check_stamp(trim(*stamp), record, objects->location()));
    return true;
  }
  if (!record.location) return false;
  return fail(ErrorCode::invalid_input, "{} is not this farm's blob store, which was last at {}",
              objects->location(), *record.location)
      .with_hint("Give every coordinator that --blob-store, or copy all of its files. " +
                 last_resort_for(record));
}

/// Stamps a store that has no stamp, unless the farm's blobs are somewhere else.
Result<> adopt_blob_store(const Objects& objects, const store::BlobStoreRecord& record,
                          store::Store& store) {
  KF_LET(const store::BlobSample sample, store.sample_blobs(blobs_to_sample));
  KF_LET(const bool lacks_artifacts, lacks_all(objects, artifacts_folder_name, sample.artifacts));
  KF_LET(const bool lacks_sdks, lacks_all(objects, sdk_archives_folder_name, sample.sdk_archives));
  if (lacks_artifacts || lacks_sdks) {
    return fail(ErrorCode::invalid_input, "the blob store {} lacks this farm's {}",
                objects->location(), lacks_artifacts ? "artifacts" : "SDK archives")
        .with_hint(fmt::format("Copy `{}` and `{}` from the data folder into it. {}",
                               artifacts_folder_name, sdk_archives_folder_name,
                               last_resort_for(record)));
  }
  return stamp_blob_store(objects, store);
}

/// The database learns the farm's id first, the store next, and the database the location last. So
/// coordinators that start together agree, and the next start finishes what a crash interrupted.
Result<> bind_blob_store(const Objects& objects, store::Store& store) {
  KF_LET(const auto record, store.blob_store_record());
  KF_LET(const bool is_stamped, has_own_stamp(objects, record));
  if (!is_stamped) return adopt_blob_store(objects, record, store);
  if (record.location == objects->location()) return {};
  return store.record_blob_store(objects->location());
}

Result<> check_farm_has_no_blob_store(store::Store& store) {
  KF_LET(const auto recorded, store.blob_store_location());
  if (!recorded) return {};
  return fail(ErrorCode::invalid_input, "this farm keeps its files in the blob store {}", *recorded)
      .with_hint("Name it with --blob-store.");
}

}  // namespace

blob::ContentStore content_in(Objects objects, std::string_view folder) {
  return {std::move(objects), fmt::format("{}/", folder)};
}

Result<Objects> open_blob_store(const Options& options, store::Store& store) {
  std::string location = options.blob_store;
  if (location.empty() && store.is_shared()) {
    location = (options.data_folder / default_blob_store_name).string();
    log::info("without --blob-store, only this coordinator can serve the farm");
  }
  if (!location.empty()) {
    KF_LET(Objects objects, blob::open_object_store(location));
    KF_TRY(bind_blob_store(objects, store));
    return objects;
  }
  KF_TRY(check_farm_has_no_blob_store(store));
  return nullptr;
}

Result<Objects> open_blob_store_to_fill(std::string location, const fs::path& data_folder,
                                        store::Store& store) {
  if (location.empty()) {
    KF_TRY(check_farm_has_no_blob_store(store));
    location = (data_folder / default_blob_store_name).string();
  }
  KF_LET(Objects objects, blob::open_object_store(location));
  KF_LET(const auto record, store.blob_store_record());
  KF_TRY(has_own_stamp(objects, record));
  return objects;
}

Result<> stamp_blob_store(const Objects& objects, store::Store& store) {
  KF_LET(const auto record, store.blob_store_record());
  KF_TRY(objects->put(blob_store_stamp, stamp_of(record) + '\n'));
  return store.record_blob_store(objects->location());
}

}  // namespace kernelfarm::coordinator
