#include "collect.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/path.hpp"
#include "kernelfarm/protocol/names.hpp"

namespace kernelfarm::pipeline {
namespace {

/// CMake leaves cubins of its own where it identifies nvcc; they must not pass for kernels.
bool is_compiler_probe(const std::string& path) {
  return matches_glob("CMakeFiles/*/CompilerId*/**", path);
}

bool selects(const std::string& pattern, const std::string& path) {
  return matches_glob(pattern, path) &&
         (pattern.starts_with(intermediates_folder) || !path.starts_with(intermediates_folder));
}

Result<std::vector<std::string>> matching_paths(const fs::path& folder,
                                                const std::vector<std::string>& patterns,
                                                std::size_t limit) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string path = entry->path().lexically_relative(folder).generic_string();
    const auto matches = [&](const std::string& pattern) { return selects(pattern, path); };
    if (std::ranges::none_of(patterns, matches) || is_compiler_probe(path)) continue;
    if (std::error_code dangling; entry->is_directory(dangling)) continue;
    if (paths.size() == limit) {
      return fail(ErrorCode::too_large, "the artifact patterns match more than {} files", limit)
          .with_hint("Narrow the track's `artifacts`, or have the build pack its outputs.");
    }
    paths.push_back(std::move(path));
  }
  if (error) return os_error(error, "list " + folder.string());
  std::ranges::sort(paths);
  return paths;
}

std::optional<fs::path> regular_file_inside(const fs::path& folder, const std::string& path) {
  std::error_code error;
  fs::path file = platform::real_path(folder / path, error);
  if (error || !fs::is_regular_file(file, error)) return std::nullopt;
  const bool inside =
      std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
  return inside ? std::optional(std::move(file)) : std::nullopt;
}

}  // namespace

Result<Outputs> find_outputs(const fs::path& build_folder, const std::vector<std::string>& patterns,
                             std::size_t limit) {
  // The folder's own name stays unresolved, in case the build put a link in its place.
  std::error_code error;
  const fs::path folder =
      platform::real_path(build_folder.parent_path(), error) / build_folder.filename();
  if (error) return os_error(error, "resolve " + build_folder.string());

  Outputs outputs;
  KF_LET(const auto paths, matching_paths(folder, patterns, limit));
  for (const std::string& path : paths) {
    if (std::optional<fs::path> file = regular_file_inside(folder, path)) {
      KF_TRY(protocol::check_relative_path("artifact", path));
      outputs.files.push_back({.path = path, .file = std::move(*file)});
    } else {
      outputs.left_out.push_back(path);
    }
  }
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const Output& output) { return matches_glob(pattern, output.path); };
    if (std::ranges::none_of(outputs.files, matches)) outputs.unmatched_patterns.push_back(pattern);
  }
  return outputs;
}

Result<protocol::Artifact> measure(const Output& output) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(output.file, error);
  if (error) return os_error(error, "measure " + output.file.string());
  KF_LET(auto digest, platform::sha256_of_file(output.file));
  return protocol::Artifact{.path = output.path, .size = size, .sha256 = std::move(digest)};
}

}  // namespace kernelfarm::pipeline
