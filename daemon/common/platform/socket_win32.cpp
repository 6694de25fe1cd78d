#include <winsock2.h>

#include "kernelfarm/platform/socket.hpp"

namespace kernelfarm::platform {

// Here SO_REUSEADDR would let a second server bind a port that is in use.
void make_port_exclusive(std::uintptr_t socket) {
  const int on = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, reinterpret_cast<const char*>(&on),
               sizeof on);
}

}  // namespace kernelfarm::platform
