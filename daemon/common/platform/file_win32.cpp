#include <algorithm>

#include "kernelfarm/platform/file.hpp"

#include "calls_win32.hpp"
#include "system.hpp"

namespace kernelfarm::platform {
namespace {

/// As on Linux, an open file keeps nobody from reading, writing or removing it.
constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// A lock bars others from its bytes, so ours is on one that no file reaches.
constexpr std::uint64_t locked_byte = std::uint64_t{1} << 62U;

HANDLE native(std::intptr_t handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number, not an address.
  return reinterpret_cast<HANDLE>(handle);
}

OVERLAPPED at_offset(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return place;
}

DWORD one_transfer(std::size_t size) {
  return static_cast<DWORD>(std::min<std::uint64_t>(size, 16 * mebibyte));
}

}  // namespace

Result<File> File::open_to_read(const fs::path& path) {
  HANDLE opened = ::CreateFileW(windows::api_path(path).c_str(), GENERIC_READ, share_everything,
                                nullptr, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (opened != INVALID_HANDLE_VALUE) return File(reinterpret_cast<std::intptr_t>(opened), path);
  const Error failure = windows::last_error("read", path);
  if (!system::is_folder(path)) return failure;
  return fail(ErrorCode::io, "cannot read {}: it is a folder", path.string());
}

Result<File> File::open_to_write(const fs::path& path, Access access) {
  KF_LET(const auto security, windows::Security::of(access));
  SECURITY_ATTRIBUTES attributes = security.attributes();
  HANDLE opened =
      ::CreateFileW(windows::api_path(path).c_str(), GENERIC_READ | GENERIC_WRITE, share_everything,
                    &attributes, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (opened == INVALID_HANDLE_VALUE) return windows::last_error("write", path);
  return File(reinterpret_cast<std::intptr_t>(opened), path);
}

File::~File() {
  if (handle_ == no_handle) return;
  // Closing releases a lock too, but not at once.
  OVERLAPPED place = at_offset(locked_byte);
  if (locked_) ::UnlockFileEx(native(handle_), 0, 1, 0, &place);
  ::CloseHandle(native(handle_));
}

Result<std::size_t> File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  OVERLAPPED place = at_offset(offset);
  DWORD count = 0;
  if (!::ReadFile(native(handle_), buffer.data(), one_transfer(buffer.size()), &count, &place) &&
      ::GetLastError() != ERROR_HANDLE_EOF && ::GetLastError() != ERROR_BROKEN_PIPE) {
    return windows::last_error("read", path_);
  }
  return count;
}

Result<> File::write_at(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    OVERLAPPED place = at_offset(offset);
    DWORD count = 0;
    if (!::WriteFile(native(handle_), bytes.data(), one_transfer(bytes.size()), &count, &place)) {
      return windows::last_error("write", path_);
    }
    bytes.remove_prefix(count);
    offset += count;
  }
  return {};
}

Result<std::uint64_t> File::size() const {
  LARGE_INTEGER size{};
  if (!::GetFileSizeEx(native(handle_), &size)) return windows::last_error("measure", path_);
  return static_cast<std::uint64_t>(size.QuadPart);
}

Result<> File::truncate(std::uint64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  if (!::SetFileInformationByHandle(native(handle_), FileEndOfFileInfo, &end, sizeof end)) {
    return windows::last_error("truncate", path_);
  }
  return {};
}

Result<> File::sync() {
  if (!::FlushFileBuffers(native(handle_))) return windows::last_error("sync", path_);
  return {};
}

Result<bool> File::try_lock(Lock kind) {
  OVERLAPPED place = at_offset(locked_byte);
  DWORD mode = LOCKFILE_FAIL_IMMEDIATELY;
  if (kind == Lock::exclusive) mode |= LOCKFILE_EXCLUSIVE_LOCK;
  locked_ = locked_ || ::LockFileEx(native(handle_), mode, 0, 1, 0, &place);
  if (!locked_ && ::GetLastError() != ERROR_LOCK_VIOLATION) {
    return windows::last_error("lock", path_);
  }
  return locked_;
}

}  // namespace kernelfarm::platform
