#include "kernelfarm/platform/path.hpp"

#include "calls_win32.hpp"
#include "windows_syntax.hpp"

namespace kernelfarm::platform {

fs::path absolute_path(const fs::path& path, std::error_code& reason) {
  fs::path full = windows::full_path(path);
  reason = full.empty() ? windows::last_reason() : std::error_code();
  return full;
}

fs::path normal_path(const fs::path& absolute) {
  return windows::full_path(absolute);
}

fs::path real_path(const fs::path& path, std::error_code& reason) {
  const auto file = windows::own(::CreateFileW(windows::api_path(path).c_str(), 0, 0, nullptr,
                                               OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  if (!file) {
    reason = windows::last_reason();
    return {};
  }
  std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
  name.resize(::GetFinalPathNameByHandleW(file.get(), name.data(), UNICODE_STRING_MAX_CHARS, 0));
  reason = name.empty() ? windows::last_reason() : std::error_code();
  return windows::widen(windows::ordinary_path(windows::narrow(name)));
}

bool is_link(const fs::path& path) {
  const DWORD attributes = ::GetFileAttributesW(windows::api_path(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
}

bool links_are_mirrors() {
  return true;
}

}  // namespace kernelfarm::platform
