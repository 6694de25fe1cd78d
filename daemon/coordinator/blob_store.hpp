#pragma once

#include <memory>
#include <string_view>

#include "kernelfarm/blob/content_store.hpp"
#include "kernelfarm/coordinator/coordinator.hpp"
#include "kernelfarm/store/store.hpp"

namespace kernelfarm::coordinator {

/// The object that gives a blob store's format, and says whose it is.
constexpr std::string_view blob_store_stamp = "kernelfarm-store";

/// The blobs in one of the store's folders.
blob::ContentStore content_in(std::shared_ptr<blob::ObjectStore> objects, std::string_view folder);

/// Opens the store that the options name, and makes sure that it is this farm's. A shared database
/// always has one, if only within the data folder. Null if the data folder itself keeps the blobs.
Result<std::shared_ptr<blob::ObjectStore>> open_blob_store(const Options& options,
                                                           store::Store& store);

}  // namespace kernelfarm::coordinator
