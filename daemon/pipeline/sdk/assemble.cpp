#include "assemble.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/folder.hpp"

#include "fetch.hpp"
#include "prefix.hpp"
#include "unpacker.hpp"

namespace kernelfarm::sdk {

Result<fs::path> assemble(const protocol::Sdk& sdk, const fs::path& staging,
                          const FetchFromFarm& fetch_from_farm, const LogWriter& log,
                          const std::stop_token& stop) {
  const std::size_t count = sdk.archives.size();
  const auto copy_of = [&](std::size_t index) { return staging / std::to_string(index); };
  for (std::size_t i = 0; i < count; ++i) {
    const std::string label = label_of(sdk.archives[i]);
    log(fmt::format("  fetching {} ({} of {})\n", label, i + 1, count));
    KF_TRY(fetch(sdk.archives[i], copy_of(i), fetch_from_farm, log, stop).within(label));
  }

  fs::path folder = staging / "sdk";
  KF_TRY(platform::create_folders(folder));
  Prefix prefix(folder);
  Unpacker unpacker(prefix, stop);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string label = label_of(sdk.archives[i]);
    log(fmt::format("  unpacking {} ({} of {})\n", label, i + 1, count));
    KF_TRY(unpacker.unpack(copy_of(i)).within(label));
    KF_TRY(platform::remove_tree(copy_of(i)));
  }
  log(fmt::format("  unpacked {}\n", format_size(unpacker.unpacked().bytes)));

  for (const auto& [name, target] : sdk.links) {
    KF_TRY(prefix.add_link(name, target).within("links"));
  }
  KF_TRY(prefix.write_links());
  KF_TRY(root_in(folder, sdk));
  return folder;
}

Result<fs::path> root_in(const fs::path& prefix, const protocol::Sdk& sdk) {
  fs::path root = (prefix / sdk.root).lexically_normal();
  if (!root.has_filename()) root = root.parent_path();
  std::error_code error;
  if (fs::is_directory(root, error)) return root;

  std::vector<std::string> folders{"."};
  for (const fs::path& entry : platform::list_folder(prefix).value_or({})) {
    if (fs::is_directory(entry, error)) folders.push_back(entry.filename().string());
  }
  return fail(ErrorCode::invalid_input, "its `root`, `{}`, is not a folder of the SDK", sdk.root)
      .with_hint(suggest(sdk.root, folders));
}

}  // namespace kernelfarm::sdk
