#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kernelfarm::platform {

/// Lets this process open as many files and sockets as the system allows, and says how many.
std::size_t raise_descriptor_limit();

/// The system's root certificates that OpenSSL does not find by itself, each in DER.
std::vector<std::string> native_root_certificates();

}  // namespace kernelfarm::platform
