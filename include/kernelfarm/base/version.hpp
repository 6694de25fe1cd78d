#pragma once

#include <string_view>

namespace kernelfarm {

/// This release, such as "0.1.0".
std::string_view version();

}  // namespace kernelfarm
