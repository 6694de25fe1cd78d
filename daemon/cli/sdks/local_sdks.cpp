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
  Option data =
      data_option(data_folder, "The folder of a worker or `run`, unless --sdk-store is given");
  data.required = false;
  return {config, data, sdk_store_option(shared_folder)};
}

Result<fs::path> LocalSdkFlags::given_folder() const {
  if (data_folder.empty() == shared_folder.empty()) {
    return fail(ErrorCode::invalid_input, "exactly one of --data and --sdk-store is required")
        .with_hint("Give --data for a worker's own SDKs, or --sdk-store for shared ones.");
  }
  return shared_folder.empty() ? data_folder : shared_folder;
}

Options LocalSdkFlags::name_options(bool required) {
  return {
      {.name = "NAME", .help = "The SDK's name", .field = &name, .required = required},
      {.name = "VERSION", .help = "Its exact version", .field = &version, .required = required}};
}

Result<sdk::Store> LocalSdkFlags::open_store() const {
  KF_LET(const fs::path folder, given_folder());
  const bool is_shared = !shared_folder.empty();
  std::error_code absent;
  if (!fs::exists(folder / (is_shared ? "format" : "sdks"), absent)) {
    return fail(ErrorCode::not_found, "{} holds no SDKs", folder.string())
        .with_hint(fmt::format("Check {}, or install one with `kernelfarm sdk install`.",
                               is_shared ? "--sdk-store" : "--data"));
  }
  return is_shared ? sdk::Store::open_shared(folder) : sdk::Store::open(folder / "sdks");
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
    KF_LET(const fs::path folder, given_folder());
    return fail(ErrorCode::not_found, "`{:.200}` is not installed in {}",
                trim(fmt::format("{} {}", name, version)), folder.string())
        .with_hint(fmt::format("It holds: {}. `kernelfarm sdk install` adds to it.",
                               others.empty() ? "nothing" : join(others, ", ")));
  }
  return selected;
}

}  // namespace kernelfarm::cli
