#pragma once

#include <cstdint>
#include <string_view>

#include "kernelfarm/base/result.hpp"

namespace kernelfarm {

/// Reads "4096", "500MiB" or "2 GiB". Units are binary, in any case, and `2G` is `2GiB`.
Result<std::uint64_t> parse_size(std::string_view text);

}  // namespace kernelfarm
