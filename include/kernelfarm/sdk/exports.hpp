#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernelfarm/sdk/store.hpp"

/// An SDK for use outside the farm's jobs: in a shell, as a module, or through pkg-config.
namespace kernelfarm::sdk {

/// The environment that a build gets from one SDK.
struct Exports {
  protocol::Variables env;
  /// Lists such as PATH, with the folders that go before what they already hold.
  std::map<std::string, std::vector<std::string>> prepend;
};

/// Fails as `invalid_input` for a variable whose name a shell would not take as one.
Result<Exports> exports_of(const Installed& installed);

std::string as_sh(const Exports& exports);
std::string as_pwsh(const Exports& exports);
/// In Tcl, which Lmod and Environment Modules both read.
std::string as_modulefile(const Exports& exports, const protocol::Sdk& sdk);

std::string pkg_config_file(const Installed& installed);

}  // namespace kernelfarm::sdk
