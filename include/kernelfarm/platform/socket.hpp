#pragma once

#include <cstdint>

namespace kernelfarm::platform {

/// Call before binding. The socket then shares its port with no other, yet a restarted server gets
/// the port back at once.
void make_port_exclusive(std::uintptr_t socket);

}  // namespace kernelfarm::platform
