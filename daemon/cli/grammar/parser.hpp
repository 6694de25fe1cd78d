#pragma once

#include <string>
#include <vector>

#include "kernelfarm/platform/process.hpp"

#include "option.hpp"

namespace kernelfarm::cli {

/// Fills the options' fields from `arguments`, else from their variables in `environment`, else
/// from the flags file, if one of the options names one.
Result<> parse_options(const Options& options, const std::vector<std::string>& arguments,
                       const platform::Environment& environment);

}  // namespace kernelfarm::cli
