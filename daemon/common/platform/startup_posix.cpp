#include "kernelfarm/platform/startup.hpp"

namespace kernelfarm::platform {

std::vector<std::string> start_up(int count, char** arguments) {
  return {arguments + 1, arguments + count};
}

}  // namespace kernelfarm::platform
