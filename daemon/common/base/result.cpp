#include "kernelfarm/base/result.hpp"

namespace kernelfarm {

Error Error::with_hint(std::string remedy) const {
  return {.code = code, .message = message, .hint = std::move(remedy)};
}

Error Error::within(std::string_view context) const {
  return {.code = code, .message = fmt::format("{}: {}", context, message), .hint = hint};
}

std::string Error::text() const {
  return hint.empty() ? message : fmt::format("{}. {}", message, hint);
}

Error os_error(std::error_code reason, std::string_view action) {
  Error error = fail(ErrorCode::io, "cannot {}: {}", action, reason.message());
  if (reason == std::errc::no_such_file_or_directory) {
    error.code = ErrorCode::not_found;
  } else if (reason == std::errc::no_space_on_device) {
    error.code = ErrorCode::disk_full;
    error.hint = "Free some space on that volume.";
  } else if (reason == std::errc::permission_denied) {
    error.hint = "Give this account access to it, or choose another place.";
  }
  return error;
}

}  // namespace kernelfarm
