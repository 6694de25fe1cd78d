#pragma once

#include <string>
#include <vector>

#include "kernelfarm/sdk/store.hpp"

#include "grammar/option.hpp"

namespace kernelfarm::cli {

/// How a command finds the SDKs in a data folder or a shared store, while workers may use them.
struct LocalSdkFlags {
  fs::path config_file;  ///< May be empty.
  fs::path data_folder;
  fs::path shared_folder;  ///< Given in place of `data_folder`.
  std::string name;
  std::string version;

  Options folder_options();
  /// The one of the two folders that is given.
  [[nodiscard]] Result<fs::path> given_folder() const;
  Options name_options(bool required);

  /// Fails as `not_found` for a folder that never held SDKs, and creates nothing in it.
  [[nodiscard]] Result<sdk::Store> open_store() const;
  /// The installed SDKs of the name and version, where those are given, last used first. The
  /// configuration's description replaces a record of the same content, as only it has variables.
  [[nodiscard]] Result<std::vector<protocol::Sdk>> select_from(const sdk::Store& store) const;
};

}  // namespace kernelfarm::cli
