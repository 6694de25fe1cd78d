#include "kernelfarm/platform/console.hpp"

#include <vector>

#include "system.hpp"

namespace kernelfarm::platform {

ByteSource standard_input() {
  return [buffer = std::vector<char>(64 * kibibyte)]() mutable -> Result<std::string_view> {
    KF_LET(const auto count, system::read_standard_input(buffer));
    return std::string_view(buffer.data(), count);
  };
}

}  // namespace kernelfarm::platform
