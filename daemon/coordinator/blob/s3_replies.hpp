#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/blob/object_store.hpp"
#include "kernelfarm/net/s3_connection.hpp"

/// What S3's replies mean. One that makes no sense fails as `unreachable`.
namespace kernelfarm::blob {

struct S3Refusal {
  /// `not_found` for a missing object or upload, unless it was to be written. All else is
  /// `unreachable`: wrong keys are no fault of whoever called the coordinator, and may be mended
  /// while it tries again.
  Error error;
  bool may_pass = false;  ///< Whether the same request may succeed in a moment.
};

/// Nothing if the request succeeded, or only asked for a range past the object's end.
std::optional<S3Refusal> refusal_in(const net::S3Request& request, const net::S3Reply& reply,
                                    Time now);

/// Some of an object's bytes.
struct S3Slice {
  std::string bytes;
  std::uint64_t object_size = 0;  ///< If the range began past the end, this is where it began.
  std::string version;            ///< Changes when the object is replaced.
};

Result<S3Slice> slice_in(net::S3Reply reply, Range asked);

template <class Item>
struct S3Page {
  std::vector<Item> items;
  net::Query next;  ///< Asks for the next page. Empty on the last.
};

struct S3Upload {
  std::string key;
  std::string id;
  std::optional<Time> begun_at;
};

Result<S3Page<Object>> objects_in(const net::S3Reply& reply);
Result<S3Page<S3Upload>> uploads_in(const net::S3Reply& reply);
/// When the first of an upload's parts was stored, if it has any.
Result<std::optional<Time>> first_part_time_in(const net::S3Reply& reply);

/// The text of an element such as `InitiateMultipartUploadResult.UploadId`, which must have some.
Result<std::string> element_in(const net::S3Reply& reply, const std::string& path);

/// Must be there.
Result<std::string> header_in(const net::S3Reply& reply, std::string_view name);

}  // namespace kernelfarm::blob
