#include "kernelfarm/blob/content_store.hpp"

#include "kernelfarm/platform/folder.hpp"

namespace kernelfarm::blob {
namespace {

constexpr int content_format = 1;
constexpr std::string_view staging_folder = "incoming";

}  // namespace

Upload::Upload(platform::AtomicFile file, std::string sha256, fs::path destination)
    : file_(std::move(file)), sha256_(std::move(sha256)), destination_(std::move(destination)) {}

Result<> Upload::append(std::string_view bytes) {
  digest_.update(bytes);
  size_ += bytes.size();
  return file_.append(bytes);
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
  const fs::path shard = destination_.parent_path();
  KF_TRY(platform::create_folders(shard));
  KF_TRY(platform::sync_folder(shard.parent_path()));
  return file_.commit(destination_);
}

Result<ContentStore> ContentStore::open(const fs::path& folder) {
  KF_TRY(platform::create_folders(folder));
  KF_TRY(platform::require_format(folder, "blob store", content_format));
  KF_TRY(platform::remove_tree(folder / staging_folder));
  KF_TRY(platform::create_folders(folder / staging_folder));
  return ContentStore(folder);
}

Result<Upload> ContentStore::begin_upload(std::string_view sha256) const {
  KF_LET(fs::path destination, path_of(sha256));
  KF_LET(auto file, platform::AtomicFile::create_in(folder_ / staging_folder));
  return Upload(std::move(file), std::string(sha256), std::move(destination));
}

Result<std::uint64_t> ContentStore::size_of(std::string_view sha256) const {
  KF_LET(const auto file, open_blob(sha256));
  return file.size();
}

Result<ByteSource> ContentStore::read(std::string_view sha256) const {
  KF_LET(auto file, open_blob(sha256));
  return platform::stream_file(std::move(file));
}

Result<> ContentStore::remove(std::string_view sha256) const {
  KF_LET(const fs::path path, path_of(sha256));
  return platform::remove_tree(path);
}

Result<fs::path> ContentStore::path_of(std::string_view sha256) const {
  if (!is_sha256(sha256)) {
    return fail(ErrorCode::invalid_input, "`{:.100}` is not a SHA-256", sha256)
        .with_hint("Give 64 lower-case hex digits.");
  }
  return folder_ / sha256.substr(0, 2) / sha256;
}

Result<platform::File> ContentStore::open_blob(std::string_view sha256) const {
  KF_LET(const fs::path path, path_of(sha256));
  auto file = platform::File::open_to_read(path);
  if (file.failed_with(ErrorCode::not_found)) {
    return fail(ErrorCode::not_found, "no file with the SHA-256 {} is stored", sha256);
  }
  return file;
}

}  // namespace kernelfarm::blob
