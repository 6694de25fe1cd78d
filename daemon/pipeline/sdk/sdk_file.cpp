#include "sdk_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <system_error>
#include <vector>

#include "kernelfarm/base/line_ends.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/path.hpp"
#include "kernelfarm/protocol/names.hpp"

#include "sdk_file_cmake.hpp"

namespace kernelfarm::sdk {
namespace {

constexpr std::uint64_t sdk_file_limit = mebibyte;
constexpr std::size_t merged_mappings_limit = 64;

/// The text of `name` in `tree`, empty if there is no such file. A patch decides what the name
/// leads to, so nothing outside the tree is read.
Result<std::string> read_inside(const fs::path& tree, const std::string& name) {
  std::error_code error;
  if (fs::symlink_status(tree / name, error).type() == fs::file_type::not_found) return {};
  const fs::path top = platform::real_path(tree, error);
  if (error) return os_error(error, fmt::format("find {}", tree.string()));

  const fs::path file = platform::real_path(top / name, error);
  const bool inside =
      std::mismatch(top.begin(), top.end(), file.begin(), file.end()).first == top.end();
  if (error || !inside || !fs::is_regular_file(file, error)) {
    return fail(ErrorCode::invalid_input, "it is not a file inside the repository")
        .with_hint("Commit a plain file there, or change the track's `sdk_file`.");
  }
  Result<std::string> text = platform::read_file(file, sdk_file_limit);
  if (text.failed_with(ErrorCode::too_large)) {
    return fail(ErrorCode::invalid_input, "it is larger than {}", format_size(sdk_file_limit));
  }
  KF_TRY(text);
  return with_line_feeds(*text);
}

Error malformed_at(const YAML::Mark& mark, std::string_view problem) {
  return fail(ErrorCode::invalid_input, "line {}: {}", mark.line + 1, problem)
      .with_hint("An SDK's version goes in `buildbot.NAME.version` or `buildbot.NAME.OS.version`.");
}

/// Adds the mappings that a `<<` key merges in: one, or a list of them.
void add_merged(const YAML::Node& merged, std::vector<YAML::Node>& mappings) {
  if (!merged.IsSequence()) {
    mappings.push_back(merged);
    return;
  }
  for (const YAML::Node& mapping : merged) {
    mappings.push_back(mapping);
  }
}

/// The value of `key` in `parent`, or in a mapping merged into it.
Result<std::optional<YAML::Node>> value_in(const YAML::Node& parent, std::string_view key) {
  std::optional<YAML::Node> found;
  std::vector<YAML::Node> mappings{parent};
  for (std::size_t i = 0; i < mappings.size() && !found; ++i) {
    const YAML::Node mapping = mappings[i];
    if (mapping.IsNull()) continue;
    if (!mapping.IsMap()) {
      return malformed_at(mapping.Mark(), fmt::format("expected a mapping with `{}`", key));
    }
    for (const auto& pair : mapping) {
      if (pair.first.Scalar() == "<<") add_merged(pair.second, mappings);
      if (mappings.size() > merged_mappings_limit) {
        return malformed_at(pair.first.Mark(),
                            fmt::format("more than {} merged mappings", merged_mappings_limit));
      }
      if (pair.first.Scalar() != key) continue;
      if (found) return malformed_at(pair.first.Mark(), fmt::format("`{}` appears twice", key));
      found.emplace(pair.second);
    }
  }
  return found;
}

/// The version at the end of `keys`, if all of them are there.
Result<std::optional<std::string>> version_at(const YAML::Node& document,
                                              const std::vector<std::string>& keys) {
  YAML::Node node = document;
  for (const std::string& key : keys) {
    KF_LET(const std::optional<YAML::Node> value, value_in(node, key));
    if (!value) return std::nullopt;
    // Assignment would overwrite the document's node instead of moving on from it.
    node.reset(*value);
  }
  std::string version(trim(node.Scalar()));
  if (!protocol::check_name("version", version)) {
    return malformed_at(node.Mark(), fmt::format("`{}` is not a version", join(keys, ".")));
  }
  return version;
}

Result<NamedVersions> versions_in_yaml(const std::string& text,
                                       const std::vector<protocol::SdkVersion>& sdks,
                                       const std::string& system) try {
  const YAML::Node document = YAML::Load(text);
  NamedVersions versions;
  for (const protocol::SdkVersion& sdk : sdks) {
    KF_LET(auto version, version_at(document, {"buildbot", sdk.name, system, "version"}));
    if (!version) {
      KF_LET(version, version_at(document, {"buildbot", sdk.name, "version"}));
    }
    if (version) versions.emplace(sdk.name, *version);
  }
  return versions;
} catch (const YAML::Exception& exception) {
  return malformed_at(exception.mark, fmt::format("not valid YAML ({})", exception.msg));
}

}  // namespace

Result<NamedVersions> read_sdk_file(const protocol::Track& track, const fs::path& tree,
                                    std::string_view system) {
  KF_TRY(protocol::check_relative_path("sdk_file", track.sdk_file));
  KF_LET(const std::string text, read_inside(tree, track.sdk_file).within(track.sdk_file));
  if (is_cmake_file(track.sdk_file)) {
    return versions_in_cmake(text, track.sdks, system).within(track.sdk_file);
  }
  return versions_in_yaml(text, track.sdks, std::string(system)).within(track.sdk_file);
}

}  // namespace kernelfarm::sdk
