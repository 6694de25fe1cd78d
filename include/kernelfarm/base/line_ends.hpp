#pragma once

#include <algorithm>
#include <string>

namespace kernelfarm {

/// For a text file that a person wrote. If it has no LF, each CR ends a line, and becomes one.
inline std::string with_line_feeds(std::string text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace kernelfarm
