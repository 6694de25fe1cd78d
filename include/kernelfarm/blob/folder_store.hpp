#pragma once

#include <memory>

#include "kernelfarm/blob/object_store.hpp"
#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::blob {

/// Keeps each object in the file that its key names, and unfinished puts in `incoming/`. Creates
/// the folder if it is missing.
Result<std::shared_ptr<ObjectStore>> open_folder_store(const fs::path& folder);

}  // namespace kernelfarm::blob
