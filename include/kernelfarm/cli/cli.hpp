#pragma once

#include <string>
#include <vector>

namespace kernelfarm::cli {

/// Runs the command that `arguments` (without the program's name) spell, and gives its exit code.
int run(std::vector<std::string> arguments);

}  // namespace kernelfarm::cli
