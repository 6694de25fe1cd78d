#include <sys/resource.h>

#include "kernelfarm/platform/network.hpp"

namespace kernelfarm::platform {

std::size_t raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

std::vector<std::string> native_root_certificates() {
  return {};
}

}  // namespace kernelfarm::platform
