#pragma once

#include <functional>
#include <string>

#include "kernelfarm/launcher/launch.hpp"

/// What can be told of a launch without asking its launcher.
namespace kernelfarm::pipeline {

/// The path after `-o`, or else the program's name.
std::string announced_output(const launcher::Announcement& command);

/// As a report names it: from the build folder if it is inside, and of a limited length.
std::string shown_output(const std::string& path, const std::string& build_folder);

/// Whether a secret is in the arguments, in the key, or in a variable that the key covers.
bool involves_secret(const launcher::Announcement& command, const cache::Fingerprint& compile,
                     const std::function<bool(const std::string&)>& holds_secret);

}  // namespace kernelfarm::pipeline
