#pragma once

#include <string>
#include <string_view>

#include "command.hpp"

namespace kernelfarm::cli {

/// What `--help` prints. `path` is how the command is called: "kernelfarm job log".
std::string help_for(const Command& command, std::string_view path, Palette palette);

}  // namespace kernelfarm::cli
