#include <unistd.h>

#include "kernelfarm/platform/process.hpp"

#include "system.hpp"

namespace kernelfarm::platform {

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

char path_list_separator() {
  return ':';
}

std::vector<std::string> system::essential_variables() {
  return {"PATH", "HOME", "TMPDIR", "USER", "LOGNAME"};
}

std::optional<fs::path> system::as_program(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0) return path;
  return std::nullopt;
}

}  // namespace kernelfarm::platform
