#pragma once

#include <string_view>

#include "kernelfarm/base/result.hpp"

namespace kernelfarm::source {

/// Why git failed, from what it wrote to standard error. Whatever is not known to have another
/// cause is `corrupt`, because a new clone mends all the ways in which an old one can break.
Error explain_git_failure(std::string_view messages);

}  // namespace kernelfarm::source
