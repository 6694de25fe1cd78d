#pragma once

#include <string>
#include <vector>

#include "kernelfarm/store/blobs.hpp"

#include "sql.hpp"

/// A blob goes in three steps: it is condemned, removed and forgotten. A job holds a blob before
/// storing it, and cannot while it is condemned, so a removal never takes what a job has stored.
namespace kernelfarm::store {

/// For blobs that nothing holds, in the transaction that found so.
Result<Condemned> condemn(Transaction& sql, BlobKind kind, std::vector<std::string> blobs);

/// Comes before any hold. Fails as `conflict` while an old copy of the blob is being removed.
Result<> reprieve(Transaction& sql, BlobKind kind, const std::string& sha256);

}  // namespace kernelfarm::store
