#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::source {

/// What a commit holds. Paths are `/`-separated and relative to its root.
struct Listing {
  enum class Kind { folder, file, link, submodule };
  std::unordered_map<std::string, Kind> entries;
  std::map<std::string, std::string> submodules;  ///< Path to commit.
  /// A digest of the files that decide how blobs become files: attributes and LFS settings.
  std::string conversion;
};

/// Reads the output of `git ls-tree -r -t -z`.
Listing parse_listing(std::string_view text);

/// Removes from `tree` whatever the listing lacks, and whatever could sway git while it restores
/// the rest. It does not enter submodules. Unlike `git clean`, it spares no `.git` or special file.
Result<> sweep(const fs::path& tree, const Listing& listing);

/// Makes `folder` a folder that its owner can change, in place of any file or link.
Result<> make_plain_folder(const fs::path& folder);

}  // namespace kernelfarm::source
