#include <cerrno>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "kernelfarm/diagnose/diagnoser.hpp"
#include "kernelfarm/platform/console.hpp"

#include "commands.hpp"
#include "error_summary.hpp"

namespace kernelfarm::cli {
namespace {

struct DiagnoseFlags {
  std::string file;
  diagnose::Context context;
};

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
  diagnose::Diagnoser diagnoser(flags.context);
  const ByteSink feed = [&](std::string_view bytes) {
    diagnoser.feed(bytes);
    return Result<>();
  };
  KF_TRY(flags.file == "-" ? pump(platform::standard_input(), feed)
                           : read_saved_log(flags.file, feed));
  const protocol::Summary summary = diagnoser.summary();
  console.report(summary, summary.errors.empty() ? "No errors found.\n"
                                                 : error_summary(summary, console.palette()));
  return ExitCode::success;
}

}  // namespace

Command diagnose_command() {
  const auto flags = std::make_shared<DiagnoseFlags>();
  return {.name = "diagnose",
          .summary = "Say why a build failed, from its log",
          .details = "It needs no farm, and exits 0 whenever it could read the log.",
          .examples = {"diagnose build.log", "diagnose - --json"},
          .options = {{.name = "FILE",
                       .help = "The log, or - for standard input",
                       .field = &flags->file,
                       .required = true},
                      {.name = "--source-root",
                       .value = "DIR",
                       .help = "Name files relative to this folder, spelt as in the log",
                       .field = &flags->context.source_root}},
          .action = action_of(diagnose_log, flags)};
}

}  // namespace kernelfarm::cli
