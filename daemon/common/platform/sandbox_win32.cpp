#include "kernelfarm/platform/sandbox.hpp"

namespace kernelfarm::platform {

Result<> probe_sandbox() {
  return fail(ErrorCode::not_found, "there is no sandbox on Windows")
      .with_hint("Builds can do all that the worker's account can, so keep its rights few.");
}

}  // namespace kernelfarm::platform
