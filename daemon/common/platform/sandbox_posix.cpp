#include <chrono>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/platform/sandbox.hpp"

namespace kernelfarm::platform {

Result<> probe_sandbox() {
  const Result<Captured> probe =
      capture({.arguments = {"bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/",
                             "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":"},
               .environment = minimal_environment(),
               .timeout = std::chrono::seconds(30)});
  if (probe.failed_with(ErrorCode::not_found)) {
    return fail(ErrorCode::not_found, "bwrap is not on the PATH")
        .with_hint("Install the package bubblewrap.");
  }
  KF_TRY(probe);
  if (probe->exit.succeeded()) return {};
  return fail(ErrorCode::forbidden, "bwrap {}: {:.300}", probe->exit.describe(), trim(probe->error))
      .with_hint(
          "Let this account make user namespaces: see the sysctl user.max_user_namespaces, and "
          "the AppArmor or container profile.");
}

}  // namespace kernelfarm::platform
