#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "kernelfarm/base/result.hpp"

namespace kernelfarm::log {

/// Sends the log to `file`, which is rotated at 10 MiB, with five older ones kept. Each error also
/// goes to `on_error`.
Result<> to_rotating_file(const std::filesystem::path& file,
                          std::function<void(std::string_view)> on_error);

/// Lets debug messages into the log, wherever it goes.
void include_debug();

}  // namespace kernelfarm::log
