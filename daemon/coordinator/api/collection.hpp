#pragma once

#include <functional>
#include <stop_token>

#include "kernelfarm/blob/content_store.hpp"
#include "kernelfarm/store/store.hpp"

/// The removal of the blobs that the database has condemned.
namespace kernelfarm::api {

constexpr int blobs_per_batch = 500;

/// Removes and forgets them. What a failure or a stop leaves, `collect_leftovers` finds.
Result<> collect(store::Store& store, const blob::ContentStore& files,
                 const store::Condemned& condemned, const std::stop_token& stop);

/// Collects batch after batch, until `condemn` finds no more.
Result<> collect_all(store::Store& store, const blob::ContentStore& files,
                     const std::function<Result<store::Condemned>()>& condemn,
                     const std::stop_token& stop);

/// Collects the blobs that any coordinator condemned, and did not remove in its term.
Result<> collect_leftovers(store::Store& store, const blob::ContentStore& files,
                           store::BlobKind kind, const std::stop_token& stop);

}  // namespace kernelfarm::api
