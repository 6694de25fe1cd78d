#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "output/console.hpp"

namespace kernelfarm::cli {

/// Keeps what is written to one outlet.
struct Screen {
  std::string text;
  std::optional<int> width;

  Outlet outlet() {
    const auto write = [this](std::string_view bytes) {
      text += bytes;
      return Result<>();
    };
    return {.write = write, .width = [this] { return width; }};
  }
};

}  // namespace kernelfarm::cli
