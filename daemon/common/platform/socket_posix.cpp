#include <sys/socket.h>

#include "kernelfarm/platform/socket.hpp"

namespace kernelfarm::platform {

void make_port_exclusive(std::uintptr_t socket) {
  const int on = 1;
  ::setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

}  // namespace kernelfarm::platform
