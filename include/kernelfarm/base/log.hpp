#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

/// The program's own log, for operators. A job's log never passes through here.
namespace kernelfarm::log {

enum class Level { debug, info, warning, error };

/// Sends messages of at least `threshold` to standard error.
void to_standard_error(Level threshold);

void write(Level level, std::string_view message);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace kernelfarm::log
