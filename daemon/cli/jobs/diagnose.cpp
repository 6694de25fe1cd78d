#include <cerrno>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/config/config.hpp"
#include "kernelfarm/diagnose/diagnoser.hpp"
#include "kernelfarm/platform/console.hpp"
#include "kernelfarm/platform/machine.hpp"

#include "commands.hpp"
#include "error_summary.hpp"

namespace kernelfarm::cli {
namespace {

struct DiagnoseFlags {
  std::string file;
  std::string config;
  std::string track_id;
  diagnose::Context context;
};

/// The rules of the track that the flags name, as they apply on this platform.
Result<std::vector<protocol::TrackRule>> rules_to_try(const DiagnoseFlags& flags) {
  if (flags.config.empty() != flags.track_id.empty()) {
    return fail(ErrorCode::invalid_input, "--config and --track-id go together")
        .with_hint("Give both to try a track's rules, or neither.");
  }
  if (flags.config.empty()) return std::vector<protocol::TrackRule>();
  KF_LET(const auto farm, config::load(flags.config));
  std::vector<std::string> known;
  known.reserve(farm.tracks.size());
  for (const auto& [id, track] : farm.tracks) {
    known.push_back(id);
    if (id != flags.track_id) continue;
    const auto own = track.platforms.find(std::string(platform::this_platform()));
    return (own == track.platforms.end() ? track.common : own->second).track.rules;
  }
  return fail(ErrorCode::invalid_input, "{} has no track `{:.100}`", flags.config, flags.track_id)
      .with_hint(suggest(flags.track_id, known));
}

/// Reads in order, without seeking, so that the file may be a pipe.
Result<> read_saved_log(const std::string& path, const ByteSink& sink) {
  std::ifstream file(fs::path(path), std::ios::binary);
  std::string buffer(64 * kibibyte, '\0');
  while (file) {
    file.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    KF_TRY(sink({buffer.data(), static_cast<std::size_t>(file.gcount())}));
  }
  if (file.eof()) return {};
  const std::string reason = std::generic_category().message(errno);
  return fail(ErrorCode::invalid_input, "cannot read {}: {}", path, reason)
      .with_hint("Give the path of a build's log, or `-` for standard input.");
}

Result<ExitCode> diagnose_log(const DiagnoseFlags& flags, Console& console) {
  diagnose::Context context = flags.context;
  KF_LET(context.rules, rules_to_try(flags));
  diagnose::Diagnoser diagnoser(std::move(context));
  const ByteSink feed = [&](std::string_view bytes) {
    diagnoser.feed(bytes);
    return Result<>();
  };
  KF_TRY(flags.file == "-" ? pump(platform::standard_input(), feed)
                           : read_saved_log(flags.file, feed));
  const protocol::Summary summary = diagnoser.summary();
  console.report(summary, error_summary(summary, console.palette()) +
                              (summary.errors.empty() ? "No errors found.\n" : ""));
  return ExitCode::success;
}

}  // namespace

Command diagnose_command() {
  const auto flags = std::make_shared<DiagnoseFlags>();
  return {.name = "diagnose",
          .summary = "Say why a build failed, from its log",
          .details = "It needs no farm, and exits 0 whenever it could read the log.",
          .examples = {"diagnose build.log", "diagnose - --json",
                       "diagnose build.log --config farm.yaml --track-id vexp"},
          .options = {{.name = "FILE",
                       .help = "The log, or - for standard input",
                       .field = &flags->file,
                       .required = true},
                      {.name = "--source-root",
                       .value = "DIR",
                       .help = "Name files relative to this folder, spelt as in the log",
                       .field = &flags->context.source_root},
                      {.name = "--config",
                       .value = "FILE",
                       .help = "The configuration that holds the track",
                       .field = &flags->config},
                      {.name = "--track-id",
                       .value = "NAME",
                       .help = "Try this track's own rules first",
                       .field = &flags->track_id}},
          .action = action_of(diagnose_log, flags)};
}

}  // namespace kernelfarm::cli
