#include "kernelfarm/platform/confinement.hpp"
#include "kernelfarm/platform/sandbox.hpp"

namespace kernelfarm::platform {

Result<Command> confined(Command /*command*/, const Confinement& /*confinement*/) {
  return probe_sandbox().error();
}

}  // namespace kernelfarm::platform
