#pragma once

#include <string>
#include <vector>

namespace kernelfarm::platform {

/// Makes the standard streams carry bytes unchanged and a console show them as UTF-8. Gives the
/// arguments of `main` as UTF-8, without the program's name.
std::vector<std::string> start_up(int count, char** arguments);

}  // namespace kernelfarm::platform
