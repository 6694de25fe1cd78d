#include "kernelfarm/protocol/json.hpp"

namespace kernelfarm::protocol {

int http_status(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_input:
    case ErrorCode::incompatible:
    case ErrorCode::corrupt:
      return 400;
    case ErrorCode::unauthorized:
      return 401;
    case ErrorCode::forbidden:
      return 403;
    case ErrorCode::not_found:
      return 404;
    case ErrorCode::timed_out:
      return 408;
    case ErrorCode::conflict:
    case ErrorCode::stale_attempt:
      return 409;
    case ErrorCode::too_large:
      return 413;
    case ErrorCode::too_many_requests:
      return 429;
    case ErrorCode::unreachable:
    case ErrorCode::cancelled:
      return 503;
    case ErrorCode::disk_full:
      return 507;
    case ErrorCode::internal:
    case ErrorCode::io:
      break;
  }
  return 500;
}

}  // namespace kernelfarm::protocol
