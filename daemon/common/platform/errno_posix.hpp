#pragma once

#include <cerrno>
#include <string_view>
#include <system_error>

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::platform {

/// "cannot `verb` `subject`: reason", from the system call that has just failed.
inline Error last_error(std::string_view verb, const fs::path& subject) {
  const std::error_code reason(errno, std::generic_category());
  return os_error(reason, fmt::format("{} {}", verb, subject.string()));
}

/// Makes a system call, again for as long as a signal interrupts it.
template <class Call>
auto uninterrupted(const Call& call) {
  auto result = call();
  while (result == -1 && errno == EINTR)
    result = call();
  return result;
}

}  // namespace kernelfarm::platform
