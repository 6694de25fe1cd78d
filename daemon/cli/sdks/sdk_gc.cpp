#include <algorithm>
#include <memory>
#include <tuple>

#include "kernelfarm/base/enum_names.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/config/config.hpp"
#include "kernelfarm/platform/machine.hpp"

#include "commands.hpp"
#include "local_sdks.hpp"
#include "sdk_replies.hpp"

namespace kernelfarm::cli {
namespace {

struct SdkGcFlags {
  LocalSdkFlags local;
  std::string keep;
  bool dry_run = false;
};

struct SdkPin {
  std::string name;
  std::string version;  ///< Empty for every version.
  std::string holder;

  [[nodiscard]] bool covers(const sdk::Stored& stored) const {
    return stored.sdk.name == name && (version.empty() || stored.sdk.version == version);
  }
};

Result<std::vector<SdkPin>> pins_of_tracks(const fs::path& config_file) {
  std::vector<SdkPin> pins;
  if (config_file.empty()) return pins;
  KF_LET(const auto configuration, config::load(config_file));
  for (const auto& [id, track] : configuration.tracks) {
    const auto here = track.platforms.find(platform::this_platform());
    const auto& settings = here == track.platforms.end() ? track.common : here->second;
    for (const protocol::SdkVersion& needed : settings.track.sdks) {
      pins.push_back({.name = needed.name, .version = needed.version, .holder = "track " + id});
    }
  }
  return pins;
}

Result<std::vector<SdkPin>> pins_for(const SdkGcFlags& flags,
                                     const std::vector<sdk::Stored>& stored) {
  KF_LET(auto pins, pins_of_tracks(flags.local.config_file));
  for (const std::string& item : split(flags.keep, ',')) {
    const std::size_t equals = item.find('=');
    const SdkPin pin{
        .name = std::string(trim(item.substr(0, equals))),
        .version = equals == std::string::npos ? "" : std::string(trim(item.substr(equals + 1))),
        .holder = "--keep"};
    // A misspelling would otherwise cost the very SDK that it was meant to save.
    if (std::ranges::none_of(stored, [&](const auto& each) { return pin.covers(each); })) {
      return fail(ErrorCode::not_found, "`--keep {:.100}` names no installed SDK", item)
          .with_hint("Give NAME or NAME=VERSION. `sdk gc --dry-run` lists what is installed.");
    }
    pins.push_back(pin);
  }
  return pins;
}

CollectedSdk collect_sdk(const sdk::Store& store, const sdk::Stored& stored,
                         const std::vector<SdkPin>& pins, bool dry_run) {
  CollectedSdk entry{.name = stored.sdk.name, .version = stored.sdk.version, .size = stored.size};
  const auto pin =
      std::ranges::find_if(pins, [&](const auto& each) { return each.covers(stored); });
  if (pin != pins.end()) {
    entry.reason = "by " + pin->holder;
    return entry;
  }
  const Result<> removed = dry_run ? store.check_unused(stored.sdk) : store.remove(stored.sdk);
  if (removed) {
    entry.fate = dry_run ? SdkFate::would_remove : SdkFate::removed;
  } else {
    entry.fate = removed.failed_with(ErrorCode::conflict) ? SdkFate::in_use : SdkFate::failed;
    entry.reason = removed.error().message;
  }
  return entry;
}

Result<ExitCode> collect_sdks(const SdkGcFlags& flags, Console& console) {
  if (flags.local.config_file.empty() && split(flags.keep, ',').empty() && !flags.dry_run) {
    return fail(ErrorCode::invalid_input, "nothing says which SDKs to keep")
        .with_hint("Give --config, --keep or both.");
  }
  KF_LET(const auto store, flags.local.open_store());
  std::vector<sdk::Stored> stored = store.list();
  std::ranges::sort(stored, {}, [](const sdk::Stored& each) {
    return std::tie(each.sdk.name, each.sdk.version);
  });
  KF_LET(const auto pins, pins_for(flags, stored));
  if (!flags.dry_run) store.discard_leftovers();

  SdkGcReply reply;
  Table table{.headings = {"SDK", "VERSION", "SIZE", "FATE", "REASON"}};
  for (const sdk::Stored& each : stored) {
    // One that is used in place takes no room in the store.
    if (each.sdk.archives.empty()) continue;
    const auto& entry = reply.sdks.emplace_back(collect_sdk(store, each, pins, flags.dry_run));
    if (!entry.reason) reply.freed += entry.size;
    table.rows.push_back({entry.name, entry.version, format_size(entry.size),
                          Cell(name_of(entry.fate)), entry.reason.value_or("")});
  }
  console.report(reply,
                 fmt::format("{}{} {}.\n", table.text(console.palette()),
                             flags.dry_run ? "Would free" : "Freed", format_size(reply.freed)));
  const bool any_failed = std::ranges::count(reply.sdks, SdkFate::failed, &CollectedSdk::fate) > 0;
  return any_failed ? ExitCode::farm_failed : ExitCode::success;
}

}  // namespace

Command sdk_gc_command() {
  const auto flags = std::make_shared<SdkGcFlags>();
  const Options own{
      {.name = "--keep",
       .value = "NAME[=VERSION],...",
       .help = "SDKs to keep, besides those that the configuration's tracks name",
       .field = &flags->keep},
      {.name = "--dry-run", .help = "Only say what would be removed", .field = &flags->dry_run}};
  return {.name = "gc",
          .summary = "Remove the SDKs on this machine that are neither pinned nor in use",
          .details = "It is safe beside a running worker. A job that needs one installs it again.",
          .examples = {"sdk gc --config farm.yaml --data work --dry-run",
                       "sdk gc --data work --keep hip=5.7.31921,cuda12"},
          .options = flags->local.folder_options() + own,
          .action = action_of(collect_sdks, flags)};
}

}  // namespace kernelfarm::cli
