#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernelfarm/platform/file.hpp"

#include "errno_posix.hpp"

namespace kernelfarm::platform {
namespace {

int descriptor(std::intptr_t handle) {
  return static_cast<int>(handle);
}

}  // namespace

Result<File> File::open_to_read(const fs::path& path) {
  const int opened = uninterrupted([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  if (opened < 0) return last_error("read", path);
  File file(opened, path);
  struct stat status{};
  if (::fstat(opened, &status) == 0 && S_ISDIR(status.st_mode)) {
    return fail(ErrorCode::io, "cannot read {}: it is a folder", path.string());
  }
  return file;
}

Result<File> File::open_to_write(const fs::path& path, Access access) {
  const mode_t mode = access == Access::owner_only ? 0600 : 0666;
  const int opened =
      uninterrupted([&] { return ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, mode); });
  if (opened < 0) return last_error("write", path);
  return File(opened, path);
}

File::~File() {
  if (handle_ == no_handle) return;
  // A child that another thread has just forked shares the lock, so closing may not release it.
  if (locked_) ::flock(descriptor(handle_), LOCK_UN);
  ::close(descriptor(handle_));
}

Result<std::size_t> File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  const auto count = uninterrupted([&] {
    const auto got =
        ::pread(descriptor(handle_), buffer.data(), buffer.size(), static_cast<off_t>(offset));
    // A pipe, such as a shell's `<(…)`, has no offsets and can only be read in order.
    if (got < 0 && errno == ESPIPE)
      return ::read(descriptor(handle_), buffer.data(), buffer.size());
    return got;
  });
  if (count < 0) return last_error("read", path_);
  return static_cast<std::size_t>(count);
}

Result<> File::write_at(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = uninterrupted([&] {
      return ::pwrite(descriptor(handle_), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    if (count < 0) return last_error("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
  return {};
}

Result<std::uint64_t> File::size() const {
  struct stat status{};
  if (::fstat(descriptor(handle_), &status) != 0) return last_error("measure", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

Result<> File::truncate(std::uint64_t size) {
  const auto length = static_cast<off_t>(size);
  if (uninterrupted([&] { return ::ftruncate(descriptor(handle_), length); }) != 0) {
    return last_error("truncate", path_);
  }
  return {};
}

Result<> File::sync() {
  if (uninterrupted([&] { return ::fdatasync(descriptor(handle_)); }) != 0) {
    return last_error("sync", path_);
  }
  return {};
}

Result<bool> File::try_lock(Lock kind) {
  const int mode = (kind == Lock::shared ? LOCK_SH : LOCK_EX) | LOCK_NB;
  locked_ = uninterrupted([&] { return ::flock(descriptor(handle_), mode); }) == 0;
  if (locked_ || errno == EWOULDBLOCK) return locked_;
  return last_error("lock", path_)
      .with_hint(
          "Its file system must have file locks: NFS needs its lock service, and Lustre the mount "
          "option `flock`. Otherwise choose another place.");
}

}  // namespace kernelfarm::platform
