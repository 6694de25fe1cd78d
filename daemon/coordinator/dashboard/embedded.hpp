#pragma once

#include <string_view>

namespace kernelfarm::dashboard {

/// The bytes that the build embedded under `name`, if any. cmake/Embed.cmake defines this.
std::string_view embedded_file(std::string_view name);

}  // namespace kernelfarm::dashboard
