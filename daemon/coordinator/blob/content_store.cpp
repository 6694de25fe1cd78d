#include "kernelfarm/blob/content_store.hpp"

#include "kernelfarm/blob/folder_store.hpp"
#include "kernelfarm/platform/folder.hpp"

namespace kernelfarm::blob {
namespace {

constexpr int content_format = 1;

/// Puts a missing object in the words of a missing blob.
template <class T>
Result<T> as_blob(Result<T> found, std::string_view sha256) {
  if (!found.failed_with(ErrorCode::not_found)) return found;
  return fail(ErrorCode::not_found, "no file with the SHA-256 {} is stored", sha256);
}

}  // namespace

Upload::Upload(std::unique_ptr<ObjectWriter> writer, std::string sha256)
    : writer_(std::move(writer)), sha256_(std::move(sha256)) {}

Result<> Upload::append(std::string_view bytes) {
  digest_.update(bytes);
  size_ += bytes.size();
  return writer_->append(bytes);
}

Result<> Upload::verify() {
  if (actual_sha256_.empty()) actual_sha256_ = digest_.finish();
  if (actual_sha256_ == sha256_) return {};
  return fail(ErrorCode::corrupt, "the bytes sent as {} have the SHA-256 {}", sha256_,
              actual_sha256_)
      .with_hint("Nothing was stored. Send them again.");
}

Result<> Upload::commit() {
  KF_TRY(verify());
  return writer_->commit();
}

Result<ContentStore> ContentStore::open(const fs::path& folder) {
  KF_TRY(platform::create_folders(folder));
  KF_TRY(platform::require_format(folder, "blob store", content_format));
  KF_LET(auto objects, open_folder_store(folder));
  KF_TRY(objects->discard_puts_before(Time::max()));
  return ContentStore(std::move(objects), "");
}

Result<Upload> ContentStore::begin_upload(std::string_view sha256) const {
  KF_LET(const std::string key, key_of(sha256));
  KF_LET(auto writer, objects_->begin_put(key));
  return Upload(std::move(writer), std::string(sha256));
}

Result<std::uint64_t> ContentStore::size_of(std::string_view sha256) const {
  KF_LET(const std::string key, key_of(sha256));
  return as_blob(objects_->size_of(key), sha256);
}

Result<ByteSource> ContentStore::read(std::string_view sha256) const {
  KF_LET(const std::string key, key_of(sha256));
  return as_blob(objects_->get(key, {}), sha256);
}

Result<> ContentStore::remove(std::string_view sha256) const {
  KF_LET(const std::string key, key_of(sha256));
  return objects_->remove(key);
}

Result<std::string> ContentStore::key_of(std::string_view sha256) const {
  if (!is_sha256(sha256)) {
    return fail(ErrorCode::invalid_input, "`{:.100}` is not a SHA-256", sha256)
        .with_hint("Give 64 lower-case hex digits.");
  }
  return fmt::format("{}{}/{}", prefix_, sha256.substr(0, 2), sha256);
}

}  // namespace kernelfarm::blob
