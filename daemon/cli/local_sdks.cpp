#include "local_sdks.hpp"

#include <algorithm>
#include <functional>
#include <system_error>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/config/config.hpp"

#include "shared_options.hpp"

namespace kernelfarm::cli {

Options LocalSdkFlags::folder_options() {
  Option config = config_option(config_file);
  config.required = false;
  return {config, data_option(data_folder, "The folder of a worker, `run` or `sdk install`")};
}

Options LocalSdkFlags::name_options(bool required) {
  return {
      {.name = "NAME", .help = "The SDK's name", .field = &name, .required = required},
      {.name = "VERSION", .help = "Its exact version", .field = &version, .required = required}};
}

Result<sdk::Store> LocalSdkFlags::open_store() const {
  std::error_code absent;
  if (!fs::is_directory(data_folder / "sdks", absent)) {
    return fail(ErrorCode::not_found, "{} holds no SDKs", data_folder.string())
        .with_hint("Check --data, or install one with `kernelfarm sdk install`.");
  }
  return sdk::Store::open(data_folder / "sdks");
}

Result<std::vector<protocol::Sdk>> LocalSdkFlags::select_from(const sdk::Store& store) const {
  config::Config configuration;
  if (!config_file.empty()) {
    KF_LET(configuration, config::load(config_file));
  }
  std::vector<sdk::Stored> stored = store.list();
  std::ranges::sort(stored, std::greater(), &sdk::Stored::last_used);
  std::vector<protocol::Sdk> selected;
  std::vector<std::string> others;
  for (const sdk::Stored& each : stored) {
    const protocol::Sdk& record = each.sdk;
    if ((!name.empty() && record.name != name) || (!version.empty() && record.version != version)) {
      others.push_back(fmt::format("{} {}", record.name, record.version));
      continue;
    }
    const auto described = std::ranges::find_if(configuration.sdks, [&](const auto& candidate) {
      return sdk::has_same_content(candidate, record);
    });
    const bool is_described = described != configuration.sdks.end();
    selected.insert(is_described ? selected.begin() : selected.end(),
                    is_described ? *described : record);
  }
  if (selected.empty() && !name.empty()) {
    return fail(ErrorCode::not_found, "`{:.200}` is not installed in {}",
                trim(fmt::format("{} {}", name, version)), data_folder.string())
        .with_hint(fmt::format("It holds: {}. `kernelfarm sdk install` adds to it.",
                               others.empty() ? "nothing" : join(others, ", ")));
  }
  return selected;
}

}  // namespace kernelfarm::cli
