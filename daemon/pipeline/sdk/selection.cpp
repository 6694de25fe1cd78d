#include "kernelfarm/sdk/selection.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/protocol/names.hpp"

#include "sdk_file.hpp"
#include "sdk_file_cmake.hpp"

namespace kernelfarm::sdk {
namespace {

std::string describe_offer(const protocol::Plan& plan, const std::string& name,
                           std::string_view platform) {
  std::vector<std::string> versions;
  for (const protocol::Sdk& sdk : plan.sdks) {
    if (sdk.name == name && sdk.platform == platform) versions.push_back(sdk.version);
  }
  return fmt::format("versions on offer for {}: {}", platform,
                     versions.empty() ? "none" : join(versions, ", "));
}

Result<protocol::Sdk> select_one(const protocol::Plan& plan, const protocol::SdkVersion& fallback,
                                 const NamedVersions& named, std::string_view platform) {
  const protocol::Track& track = plan.track;
  const std::string& name = fallback.name;
  const bool commit_decides = named.contains(name);
  const std::string& version = commit_decides ? named.at(name) : fallback.version;
  if (version.empty()) {
    const std::string setting = is_cmake_file(track.sdk_file)
                                    ? version_variable_of(name)
                                    : fmt::format("buildbot.{}.version", name);
    return fail(ErrorCode::not_found, "neither {} nor track {} names a version of {} ({})",
                track.sdk_file, track.id, name, describe_offer(plan, name, platform))
        .with_hint(fmt::format("Set `{}` in that file, or give a version in the track's `sdks`.",
                               setting));
  }
  for (const protocol::Sdk& sdk : plan.sdks) {
    if (sdk.name == name && sdk.version == version && sdk.platform == platform) return sdk;
  }
  const std::string asker = commit_decides ? track.sdk_file : fmt::format("track {}", track.id);
  if (std::ranges::count(plan.unreleased, protocol::SdkVersion{name, version}) > 0) {
    const std::string& environment = plan.request.service_env_id;
    return fail(ErrorCode::not_found, "{} asks for {} {}, which is not released in {} ({})", asker,
                name, version, environment, describe_offer(plan, name, platform))
        .with_hint(fmt::format(
            "It is added, but not pushed: run `kernelfarm sdk push {} {} --service-env-id {}`.",
            name, version, environment));
  }
  return fail(ErrorCode::not_found, "{} asks for {} {}, which the farm does not have ({})", asker,
              name, version, describe_offer(plan, name, platform))
      .with_hint(fmt::format(
          "Add {} {} to `sdks` in the farm's configuration, or ask for a version on offer.", name,
          version));
}

}  // namespace

Result<std::vector<protocol::Sdk>> select(const protocol::Plan& plan, const fs::path& tree,
                                          std::string_view platform) {
  std::vector<protocol::Sdk> selected;
  if (plan.track.sdks.empty()) return selected;

  KF_LET(const NamedVersions named, read_sdk_file(plan.track, tree, protocol::system_of(platform)));
  for (const protocol::SdkVersion& fallback : plan.track.sdks) {
    KF_LET(protocol::Sdk sdk, select_one(plan, fallback, named, platform));
    selected.push_back(std::move(sdk));
  }
  return selected;
}

}  // namespace kernelfarm::sdk
