#include "sdk_upload.hpp"

#include <functional>
#include <string>
#include <system_error>
#include <utility>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/net/download.hpp"
#include "kernelfarm/platform/folder.hpp"
#include "kernelfarm/platform/path.hpp"
#include "kernelfarm/sdk/capture.hpp"

namespace kernelfarm::cli {
namespace {

/// A file in the system's temporary folder, for bytes whose digest must be known before they go.
class UploadScratch {
 public:
  UploadScratch() = default;
  UploadScratch(const UploadScratch&) = delete;
  UploadScratch& operator=(const UploadScratch&) = delete;
  ~UploadScratch() {
    std::error_code ignored;
    if (!path_.empty()) fs::remove(path_, ignored);
  }

  Result<fs::path> fill(const std::function<Result<>(const ByteSink&)>& produce) {
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error);
    if (error) return os_error(error, "find the temporary folder");
    path_ = folder / ("kernelfarm-" + random_hex(16));
    KF_LET(auto file, platform::AtomicFile::create_in(folder, platform::Access::owner_only));
    KF_TRY(produce([&](std::string_view bytes) { return file.append(bytes); }));
    KF_TRY(file.commit(path_));
    return path_;
  }

 private:
  fs::path path_;
};

struct LocalArchive {
  fs::path file;
  std::string name;
};

Result<LocalArchive> make_local(const std::string& source, UploadScratch& scratch, Console& console,
                                const std::stop_token& stop) {
  LocalArchive local;
  if (contains(source, "://")) {
    const std::string address = source.substr(0, source.find_first_of("?#"));
    local.name = address.substr(address.rfind('/') + 1);
    if (local.name.empty()) local.name = "download";
    console.note(fmt::format("Downloading {}.", printable(local.name)));
    KF_LET(local.file,
           scratch.fill([&](const ByteSink& sink) { return net::download(source, sink, stop); }));
    return local;
  }
  std::error_code error;
  const fs::path path = platform::absolute_path(source, error);
  if (error) return os_error(error, "resolve " + source);
  if (!fs::is_directory(path, error)) return LocalArchive{path, path.filename().string()};

  KF_LET(const auto entries, platform::list_folder(path));
  if (entries.empty()) return fail(ErrorCode::invalid_input, "the folder {} is empty", source);
  console.note(fmt::format("Packing {}.", printable(source)));
  local.name = "captured.tar.gz";
  KF_LET(local.file,
         scratch.fill([&](const ByteSink& sink) { return sdk::capture(path, sink, stop); }));
  return local;
}

}  // namespace

Result<protocol::Archive> upload_archive(client::FarmClient& farm, const protocol::Archive& source,
                                         Console& console, const std::stop_token& stop) {
  UploadScratch scratch;
  KF_LET(const LocalArchive local, make_local(source.url, scratch, console, stop));
  KF_LET(const std::string digest, platform::sha256_of_file(local.file));
  if (!source.sha256.empty() && source.sha256 != digest) {
    return fail(ErrorCode::corrupt, "the SHA-256 of {} is {}, not {}", local.name, digest,
                source.sha256)
        .with_hint("Get the file again, or correct the manifest.");
  }
  KF_LET(auto file, platform::File::open_to_read(local.file));
  KF_LET(const std::uint64_t size, file.size());
  if (size == 0) return fail(ErrorCode::invalid_input, "{} is empty", local.name);
  console.note(fmt::format("Uploading {} ({}).", printable(local.name), format_size(size)));
  KF_TRY(farm.put_sdk_archive(
      digest, {.size = size, .source = platform::stream_file(std::move(file), 0, size)}));
  return protocol::Archive{.sha256 = digest, .file_name = local.name};
}

}  // namespace kernelfarm::cli
