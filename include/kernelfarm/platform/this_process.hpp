#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/platform/process.hpp"

/// For a program that stands in for another.
namespace kernelfarm::platform {

/// The absolute path of this program's file.
Result<fs::path> this_program();

/// Runs a program as a shell would in this process's place: with its streams, folder and variables.
/// Descendants that outlive it are left alone.
Result<Exit> run_attached(const std::vector<std::string>& arguments);

/// Writes the bytes unchanged to this process's own stream, as far as it takes them.
void write_standard(Stream stream, std::string_view bytes);

/// Ends this process at once, with the same exit code or by the same signal.
[[noreturn]] void end_as(const Exit& exit);

}  // namespace kernelfarm::platform
