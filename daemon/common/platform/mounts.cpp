#include "kernelfarm/platform/mounts.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::platform {
namespace {

struct MountEntry {
  std::string point;
  std::string type;
  std::vector<std::string> options;
};

struct LocalLocking {
  std::string_view type;  ///< The start of the file system's name.
  std::string_view option;
};
constexpr std::array<LocalLocking, 5> local_lockings{{{"nfs", "nolock"},
                                                      {"nfs", "local_lock=all"},
                                                      {"nfs", "local_lock=flock"},
                                                      {"lustre", "localflock"},
                                                      {"lustre", "noflock"}}};

std::string unescaped_mount_point(std::string text) {
  for (const auto& [escape, character] :
       {std::pair{"\\040", " "}, {"\\011", "\t"}, {"\\012", "\n"}, {"\\134", "\\"}}) {
    text = replace_all(text, escape, character);
  }
  return text;
}

MountEntry mount_that_holds(const fs::path& folder, const fs::path& table) {
  const std::string path = folder.generic_string() + "/";
  MountEntry holder;
  std::ifstream lines(table);
  // Each line is "SOURCE POINT TYPE OPTIONS 0 0", and a later mount covers an earlier one.
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() < 4) continue;
    std::string point = unescaped_mount_point(fields[1]);
    if (point.size() < holder.point.size()) continue;
    if (point != "/" && !path.starts_with(point + "/")) continue;
    holder = {.point = std::move(point), .type = fields[2], .options = split(fields[3], ',')};
  }
  return holder;
}

}  // namespace

Result<> check_locks_reach_other_hosts(const fs::path& folder, const fs::path& root) {
  const MountEntry mount = mount_that_holds(folder, root / "proc/self/mounts");
  for (const auto& [type, option] : local_lockings) {
    if (!mount.type.starts_with(type) || std::ranges::count(mount.options, option) == 0) continue;
    return fail(ErrorCode::io, "{} is mounted with `{}`, so other hosts do not see its file locks",
                mount.point, option)
        .with_hint(
            "Mount NFS with `local_lock=none` and Lustre with `flock`, or choose another place.");
  }
  return {};
}

}  // namespace kernelfarm::platform
