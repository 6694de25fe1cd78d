#pragma once

#include <string>
#include <vector>

#include "kernelfarm/platform/process.hpp"

#include "command.hpp"

namespace kernelfarm::cli {

/// Finds the command that `arguments` name below `program`, runs it, and reports any error.
ExitCode dispatch(const Command& program, std::vector<std::string> arguments,
                  const platform::Environment& environment, Outlet output, Outlet errors);

}  // namespace kernelfarm::cli
