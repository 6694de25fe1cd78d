#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/config/manifest.hpp"
#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/protocol/names.hpp"

#include "commands.hpp"
#include "replies.hpp"
#include "sdk_upload.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct SdkAddFlags {
  FarmFlags farm;
  fs::path manifest;
  protocol::Sdk sdk;
  std::vector<std::string> sources;
  std::vector<std::string> links;
  std::vector<std::string> env;
  std::vector<std::string> cmake;
  bool no_probe = false;

  Options options() {
    return Options{{.name = "NAME", .help = "The SDK's name, such as hip", .field = &sdk.name},
                   {.name = "VERSION", .help = "Its exact version", .field = &sdk.version},
                   {.name = "SOURCE",
                    .help = "Archives, URLs or folders, unpacked in order into one prefix",
                    .field = &sources},
                   {.name = "--platform",
                    .value = "PLATFORM",
                    .help = "What it runs on, such as linux-amd64",
                    .field = &sdk.platform},
                   {.name = "--root",
                    .value = "PATH",
                    .help = "The SDK's root inside the prefix",
                    .field = &sdk.root},
                   {.name = "--folder",
                    .value = "NAME",
                    .help = "The installed folder's name, if projects expect one",
                    .field = &sdk.folder},
                   {.name = "--link",
                    .value = "LINK=TARGET",
                    .help = "A link to make below the prefix; may be repeated",
                    .field = &links},
                   {.name = "--env",
                    .value = "NAME=VALUE",
                    .help = "A variable for builds, with {root}; may be repeated",
                    .field = &env},
                   {.name = "--cmake",
                    .value = "NAME=VALUE",
                    .help = "A CMake variable, with {root}; may be repeated",
                    .field = &cmake},
                   {.name = "--alias",
                    .value = "VERSION",
                    .help = "Another version that its compiler may report; may be repeated",
                    .field = &sdk.aliases},
                   {.name = "--no-probe",
                    .help = "Have workers register it without trying its compiler",
                    .field = &no_probe},
                   {.name = "--manifest",
                    .value = "FILE",
                    .help = "A file with an `sdks:` list, in place of all the above",
                    .field = &manifest}} +
           farm.options();
  }
};

Result<protocol::Variables> parse_pairs(std::string_view flag,
                                        const std::vector<std::string>& pairs) {
  protocol::Variables variables;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return fail(ErrorCode::invalid_input, "`{}` takes NAME=VALUE, not `{:.100}`", flag, pair);
    }
    const auto [entry, is_new] = variables.emplace(pair.substr(0, equals), pair.substr(equals + 1));
    if (!is_new)
      return fail(ErrorCode::invalid_input, "`{}` sets {:.100} twice", flag, entry->first);
  }
  return variables;
}

Result<protocol::Sdk> sdk_from_flags(const SdkAddFlags& flags) {
  protocol::Sdk sdk = flags.sdk;
  if (flags.sources.empty() || sdk.platform.empty()) {
    return fail(ErrorCode::invalid_input, "`{}` is missing",
                flags.sources.empty() ? "SOURCE" : "--platform PLATFORM")
        .with_hint("Give NAME VERSION --platform PLATFORM SOURCE..., or --manifest FILE.");
  }
  KF_TRY(protocol::check_name("SDK name", sdk.name));
  KF_TRY(protocol::check_name("SDK version", sdk.version));
  KF_TRY(protocol::check_platform(sdk.platform));
  KF_TRY(protocol::check_relative_path("SDK root", sdk.root));
  KF_LET(sdk.links, parse_pairs("--link", flags.links));
  KF_LET(sdk.env, parse_pairs("--env", flags.env));
  KF_LET(sdk.cmake, parse_pairs("--cmake", flags.cmake));
  sdk.probe.enabled = !flags.no_probe;
  sdk.archives.reserve(flags.sources.size());
  for (const std::string& source : flags.sources) {
    sdk.archives.push_back({.url = source});
  }
  return sdk;
}

Result<std::vector<protocol::Sdk>> sdks_to_add(const SdkAddFlags& flags) {
  if (flags.manifest.empty()) {
    KF_LET(protocol::Sdk sdk, sdk_from_flags(flags));
    return std::vector{std::move(sdk)};
  }
  const bool says_more = protocol::to_json(flags.sdk) != protocol::to_json(protocol::Sdk{}) ||
                         !flags.links.empty() || !flags.env.empty() || !flags.cmake.empty() ||
                         flags.no_probe;
  if (!says_more) return config::load_manifest(flags.manifest);
  return fail(ErrorCode::invalid_input, "with `--manifest`, only the file describes the SDKs")
      .with_hint("Move the name, the version and the rest into it.");
}

Result<ExitCode> add_sdks(const SdkAddFlags& flags, Console& console) {
  const platform::StopRequests stop;
  AddedSdksReply reply;
  KF_LET(reply.sdks, sdks_to_add(flags));
  KF_LET(auto farm, flags.farm.connect(stop.token()));
  for (protocol::Sdk& sdk : reply.sdks) {
    for (protocol::Archive& archive : sdk.archives) {
      KF_LET(archive, upload_archive(farm, archive, console, stop.token()));
    }
    KF_LET(sdk, farm.add_sdk(sdk));
    console.print(
        fmt::format("Added {0} {1} for {2}. Release it with `kernelfarm sdk push {0} {1} "
                    "--service-env-id ENV`.\n",
                    sdk.name, sdk.version, sdk.platform));
  }
  console.report(reply);
  return ExitCode::success;
}

}  // namespace

Command sdk_add_command() {
  const auto flags = std::make_shared<SdkAddFlags>();
  return {.name = "add",
          .summary = "Store an SDK on the coordinator",
          .details =
              "A folder is packed as it is. The version can never change, and no job gets it until "
              "`sdk push`.",
          .examples = {"sdk add hip 5.7.31921 --platform linux-amd64 --root usr rocm/*.deb",
                       "sdk add --manifest hip.yaml"},
          .options = flags->options(),
          .action = action_of(add_sdks, flags)};
}

}  // namespace kernelfarm::cli
