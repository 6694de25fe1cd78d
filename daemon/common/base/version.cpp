#include "kernelfarm/base/version.hpp"

namespace kernelfarm {

std::string_view version() {
  return KERNELFARM_VERSION;
}

}  // namespace kernelfarm
