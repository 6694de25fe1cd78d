#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/diagnose/diagnoser.hpp"

namespace kernelfarm::diagnose {

/// For all of a summary's entries together.
constexpr std::size_t max_reproduce_bytes = 262'144;

/// A failed edge's command, for the root of a checkout and a shell that has loaded `sdk env`. It
/// builds in the checkout's `build`. Without a source root in the context, the command as it was.
std::optional<std::string> reproduction(std::string_view command, std::string_view outputs,
                                        const Context& context);

}  // namespace kernelfarm::diagnose
