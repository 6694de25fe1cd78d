#include "tree.hpp"

#include <utility>
#include <vector>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/folder.hpp"

namespace kernelfarm::source {
namespace {

using Kind = Listing::Kind;

Kind kind_of(std::string_view mode) {
  if (mode == "040000") return Kind::folder;
  if (mode == "120000") return Kind::link;
  if (mode == "160000") return Kind::submodule;
  return Kind::file;
}

bool steers_conversion(std::string_view path) {
  return path == ".lfsconfig" || path == ".gitattributes" || path.ends_with("/.gitattributes");
}

bool permits(const fs::file_status& status, fs::perms wanted) {
  return (status.permissions() & wanted) == wanted;
}

/// Whether git can be left to judge the contents of what is there.
bool can_stay(Kind kind, const fs::file_status& status) {
  switch (kind) {
    case Kind::file:
      return fs::is_regular_file(status) &&
             permits(status, fs::perms::owner_read | fs::perms::owner_write);
    case Kind::link:
      return fs::is_symlink(status);
    case Kind::folder:
    case Kind::submodule:
      break;
  }
  return fs::is_directory(status) && permits(status, fs::perms::owner_all);
}

}  // namespace

Listing parse_listing(std::string_view text) {
  Listing listing;
  Sha256 conversion;
  // "MODE TYPE ID<tab>PATH"
  for (const auto& record : split(text, '\0')) {
    const auto tab = record.find('\t');
    const auto fields = split(std::string_view(record).substr(0, tab), ' ');
    if (tab == std::string::npos || fields.size() != 3) continue;
    std::string path = record.substr(tab + 1);
    const Kind kind = kind_of(fields[0]);
    if (kind == Kind::submodule) listing.submodules.emplace(path, fields[2]);
    if (steers_conversion(path)) conversion.update(record);
    listing.entries.emplace(std::move(path), kind);
  }
  listing.conversion = conversion.finish().substr(0, 16);
  return listing;
}

Result<> sweep(const fs::path& tree, const Listing& listing) {
  for (std::vector<std::string> prefixes{""}; !prefixes.empty();) {
    const std::string prefix = std::move(prefixes.back());
    prefixes.pop_back();
    KF_LET(const auto entries, platform::list_folder(tree / prefix));
    for (const auto& entry : entries) {
      const std::string path = prefix + entry.filename().string();
      const auto tracked = listing.entries.find(path);
      std::error_code unreadable;
      if (tracked == listing.entries.end() || steers_conversion(path) ||
          !can_stay(tracked->second, fs::symlink_status(entry, unreadable))) {
        KF_TRY(platform::remove_tree(entry));
      } else if (tracked->second == Kind::folder) {
        prefixes.push_back(path + "/");
      } else if (tracked->second == Kind::submodule) {
        KF_TRY(platform::remove_tree(entry / ".git"));
      }
    }
  }
  return {};
}

Result<> make_plain_folder(const fs::path& folder) {
  std::error_code missing;
  if (can_stay(Kind::folder, fs::symlink_status(folder, missing))) return {};
  KF_TRY(platform::remove_tree(folder));
  return platform::create_folders(folder);
}

}  // namespace kernelfarm::source
