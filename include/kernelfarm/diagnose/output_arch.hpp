#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kernelfarm::diagnose {

/// The one architecture that the file names mention: `sm_86` for `kernel_compute_86.ptx`.
std::optional<std::string> arch_in_outputs(std::string_view outputs);

}  // namespace kernelfarm::diagnose
