#pragma once

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/protocol/job.hpp"

namespace kernelfarm::cli {

/// Scripts rely on these numbers.
enum class ExitCode {
  success = 0,
  build_failed = 1,
  bad_input = 2,    ///< Usage, configuration or input.
  farm_failed = 3,  ///< It failed, refused or was unreachable.
  cancelled = 4,
};

constexpr ExitCode exit_code_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_input:
    case ErrorCode::not_found:
    case ErrorCode::too_large:
      return ExitCode::bad_input;
    case ErrorCode::cancelled:
      return ExitCode::cancelled;
    default:
      return ExitCode::farm_failed;
  }
}

constexpr ExitCode exit_code_of(protocol::JobState state) {
  switch (state) {
    case protocol::JobState::failed:
      return ExitCode::build_failed;
    case protocol::JobState::errored:
      return ExitCode::farm_failed;
    case protocol::JobState::cancelled:
      return ExitCode::cancelled;
    default:
      return ExitCode::success;
  }
}

}  // namespace kernelfarm::cli
