#pragma once

#include <string>
#include <string_view>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm {

/// One word for a POSIX shell, in which nothing expands.
inline std::string sh_literal(std::string_view text) {
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

}  // namespace kernelfarm
