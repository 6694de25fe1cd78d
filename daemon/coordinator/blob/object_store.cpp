#include "kernelfarm/blob/object_store.hpp"

#include <utility>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/blob/folder_store.hpp"
#include "kernelfarm/platform/process.hpp"

#include "s3_store.hpp"

namespace kernelfarm::blob {

Result<> ObjectStore::put(std::string_view key, const ByteSource& source) {
  KF_LET(const auto writer, begin_put(key));
  KF_TRY(pump(source, [&writer](std::string_view bytes) { return writer->append(bytes); }));
  return writer->commit();
}

Result<> ObjectStore::put(std::string_view key, std::string_view bytes) {
  return put(key, [&bytes]() -> Result<std::string_view> { return std::exchange(bytes, {}); });
}

Result<std::string> ObjectStore::read(std::string_view key, Range range) {
  KF_LET(const ByteSource source, get(key, range));
  std::string bytes;
  KF_TRY(pump(source, [&bytes](std::string_view piece) -> Result<> {
    bytes += piece;
    return {};
  }));
  return bytes;
}

Result<> check_key(std::string_view key) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./";
  const std::string framed = fmt::format("/{}/", key);
  if (key.find_first_not_of(allowed) == std::string_view::npos && !contains(framed, "//") &&
      !contains(framed, "/.")) {
    return {};
  }
  return fail(ErrorCode::invalid_input, "`{:.200}` cannot name anything in a blob store", key)
      .with_hint(
          "Use letters, digits, `-`, `_` and `.`, with `/` between parts that start with no dot.");
}

Error missing_object(std::string_view location, std::string_view key) {
  return fail(ErrorCode::not_found, "the blob store {} has no {}", location, key);
}

Result<std::shared_ptr<ObjectStore>> open_object_store(std::string_view location) {
  if (location.starts_with(s3_scheme)) {
    KF_LET(S3Location bucket, locate_s3(location, platform::current_environment()));
    return make_s3_store(std::move(bucket));
  }
  if (contains(location, "://")) {
    return fail(ErrorCode::invalid_input, "the scheme `{:.20}` names no kind of blob store",
                location.substr(0, location.find("://")))
        .with_hint("Give a folder, or s3://BUCKET[/PREFIX].");
  }
  return open_folder_store(fs::path(location));
}

}  // namespace kernelfarm::blob
