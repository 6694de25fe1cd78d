#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kernelfarm/base/time.hpp"

namespace kernelfarm::store {

/// The blobs that are removed once nothing needs them.
enum class BlobKind { artifact, pack };
BOOST_DESCRIBE_ENUM(BlobKind, artifact, pack)

/// How long a coordinator has to remove the blobs that it has condemned, before another may.
constexpr Duration removal_term = std::chrono::minutes(10);

/// Blobs that one coordinator alone may remove, and that no job can hold meanwhile.
struct Condemned {
  BlobKind kind = BlobKind::artifact;
  Time until;  ///< On the database's clock.
  std::vector<std::string> blobs;
};

/// How far a coordinator got through its condemned blobs.
struct Removal {
  std::size_t begun = 0;
  std::size_t done = 0;
};

/// What the database knows of the farm's blob store.
struct BlobStoreRecord {
  std::string farm_id;                  ///< What the store's stamp says.
  std::optional<std::string> location;  ///< Where it last was, once it has been stamped.
};
BOOST_DESCRIBE_STRUCT(BlobStoreRecord, (), (farm_id, location))

/// A few digests of blobs that should be stored.
struct BlobSample {
  std::vector<std::string> artifacts;
  std::vector<std::string> sdk_archives;
};

}  // namespace kernelfarm::store
