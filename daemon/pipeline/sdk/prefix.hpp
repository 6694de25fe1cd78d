#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::sdk {

/// The folder that an SDK's archives are unpacked into, which starts empty. Names are relative to
/// it, with `/` between folders; one that leads outside is `invalid_input`. A later file or link
/// replaces an earlier one.
///
/// Links exist only in memory until `write_links`, so the system never follows one for us.
class Prefix {
 public:
  explicit Prefix(fs::path folder) : folder_(std::move(folder)) {}

  Result<> add_folder(std::string_view name);
  /// Gives the new, empty file.
  Result<platform::File> add_file(std::string_view name, fs::perms mode);
  /// As `ln -s target name`. The target may be anywhere, or missing.
  Result<> add_link(std::string_view name, std::string target);
  /// `target` is the name of something added earlier.
  Result<> add_hard_link(std::string_view name, std::string_view target);

  /// Puts the links on the disk. Nothing may be added afterwards.
  Result<> write_links() const;

 private:
  enum class LastLink { keep, follow };

  /// The name without `.` and without links on the way. Empty for the prefix itself.
  [[nodiscard]] Result<std::string> resolve(std::string_view name, LastLink last) const;
  /// These take resolved names.
  Result<> make_folders(const std::string& name);
  Result<> make_room(const std::string& name);

  fs::path folder_;
  std::map<std::string, std::string> links_;
  std::set<std::string> folders_;
};

}  // namespace kernelfarm::sdk
