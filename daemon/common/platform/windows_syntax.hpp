#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/base/result.hpp"

/// How Windows spells commands and paths. It is plain text work, so every platform tests it.
namespace kernelfarm::platform::windows {

/// The line that a program's C runtime splits back into `arguments`.
Result<std::string> command_line(const std::vector<std::string>& arguments);

/// The line with which cmd.exe runs the batch file `arguments[0]`, and takes no argument for a
/// command, a redirection or a variable.
Result<std::string> batch_command_line(const std::vector<std::string>& arguments);

/// The `\\?\` form of a full path, which has no limit of 260 characters.
std::string extended_path(std::string_view full);

/// The reverse of `extended_path`.
std::string ordinary_path(std::string_view extended);

}  // namespace kernelfarm::platform::windows
