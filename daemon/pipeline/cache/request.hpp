#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernelfarm/compile/invocation.hpp"
#include "kernelfarm/platform/file.hpp"

#include "flags.hpp"

namespace kernelfarm::cache {

/// A compile that the cache can hold, as its command states it. Paths are as it spells them.
struct Request {
  compile::Driver driver = compile::Driver::clang;
  compile::Call call;
  std::vector<std::string> wrappers;  ///< The programs before the compiler, such as ccache.
  std::vector<Flag> flags;            ///< With response files expanded.
  std::vector<std::string> response_files;
  std::vector<std::string> outputs;              ///< The main one first.
  std::map<std::string, std::string> variables;  ///< Those that may change the result.

  [[nodiscard]] std::vector<std::string> values_of(Role role) const;
  [[nodiscard]] bool has(Role role) const { return !values_of(role).empty(); }
  [[nodiscard]] bool on_windows() const { return call.setting.shell == compile::Shell::cmd; }
  /// Where the compiler finds `path`. Any `..` stays, since a link may come before it.
  [[nodiscard]] fs::path locate(const fs::path& path) const { return call.setting.folder / path; }
};

/// Reads response files, and no other. Fails for a command that must bypass the cache.
Result<Request> read_request(const compile::Words& words, const compile::Setting& setting);

}  // namespace kernelfarm::cache
