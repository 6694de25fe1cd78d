#pragma once

#include <memory>

#include "kernelfarm/blob/object_store.hpp"

#include "s3_location.hpp"

namespace kernelfarm::blob {

/// Sends nothing until it is used.
std::shared_ptr<ObjectStore> make_s3_store(S3Location location);

}  // namespace kernelfarm::blob
