#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "flags.hpp"

namespace kernelfarm::cache {

enum class Form : std::uint8_t {
  alone,     ///< `-c`
  separate,  ///< `-o FILE`
  valued,    ///< `-arch VALUE` or `-arch=VALUE`
  attached,  ///< `-I FOLDER` or `-IFOLDER`
};

struct FlagRow {
  Role role;
  Form form;
  std::string_view names;  ///< As `is_listed` reads them.
};

/// The first row that matches a word counts. A word that none matches bypasses the cache.
std::span<const FlagRow> flags_of(Tool tool);

}  // namespace kernelfarm::cache
