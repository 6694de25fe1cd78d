#include "kernelfarm/blob/log_store.hpp"

#include <algorithm>
#include <string>

#include "kernelfarm/platform/folder.hpp"

namespace kernelfarm::blob {
namespace {

constexpr int log_format = 1;
constexpr std::int64_t jobs_per_folder = 1000;

}  // namespace

std::string Log::file_name() const {
  return fmt::format("{}/{}-{}.log", job_id / jobs_per_folder, job_id, attempt);
}

LogAppender::LogAppender(platform::File file, std::uint64_t acknowledged, std::uint64_t offset)
    : file_(std::move(file)), acknowledged_(acknowledged), length_(acknowledged), offset_(offset) {}

Result<> LogAppender::append(std::string_view bytes) {
  if (offset_ > length_) return {};
  const std::uint64_t known = std::min<std::uint64_t>(length_ - offset_, bytes.size());
  const std::string_view fresh = bytes.substr(static_cast<std::size_t>(known));
  KF_TRY(file_.write_at(length_, fresh));
  offset_ += bytes.size();
  length_ += fresh.size();
  return {};
}

Result<std::uint64_t> LogAppender::commit() {
  if (length_ > acknowledged_) KF_TRY(file_.sync());
  return length_;
}

Result<LogStore> LogStore::open(const fs::path& folder) {
  KF_TRY(platform::create_folders(folder));
  KF_TRY(platform::require_format(folder, "log store", log_format));
  return LogStore(folder);
}

Result<LogAppender> LogStore::append_at(const Log& log, std::uint64_t offset) const {
  const fs::path path = path_of(log);
  const bool is_new = log.acknowledged == 0;
  if (is_new) KF_TRY(platform::create_folders(path.parent_path()));
  KF_LET(auto file, platform::File::open_to_write(path));
  if (is_new) {
    KF_TRY(platform::sync_folder(path.parent_path()));
    KF_TRY(platform::sync_folder(folder_));
  }
  return LogAppender(std::move(file), log.acknowledged, offset);
}

Result<ByteSource> LogStore::read_from(const Log& log, std::uint64_t offset) const {
  if (offset >= log.acknowledged) {
    return ByteSource([]() -> Result<std::string_view> { return std::string_view(); });
  }
  KF_LET(auto file, platform::File::open_to_read(path_of(log)));
  KF_LET(const std::uint64_t size, file.size());
  if (size < log.acknowledged) {
    return fail(ErrorCode::corrupt, "{} has only {} of its {} bytes", path_of(log).string(), size,
                log.acknowledged)
        .with_hint("Restore it from a backup.");
  }
  return platform::stream_file(std::move(file), offset, log.acknowledged - offset);
}

Result<> LogStore::remove(const Log& log) const {
  return platform::remove_tree(path_of(log));
}

fs::path LogStore::path_of(const Log& log) const {
  return (folder_ / log.file_name()).make_preferred();
}

}  // namespace kernelfarm::blob
