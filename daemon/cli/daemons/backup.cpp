#include "kernelfarm/coordinator/backup.hpp"

#include <memory>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/console.hpp"

#include "commands.hpp"
#include "replies.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct BackupFlags {
  fs::path data_folder;
  fs::path backup;
};

Result<ExitCode> make_backup(const BackupFlags& flags, Console& console) {
  const platform::StopRequests stop;
  KF_LET(const auto size, coordinator::back_up(flags.data_folder, flags.backup, stop.token()));
  const CopyReply reply{.folder = flags.backup.string(), .size = size};
  console.report(reply,
                 fmt::format("Backed up {} to {}\n", format_size(size), printable(reply.folder)));
  return ExitCode::success;
}

Result<ExitCode> restore_backup(const BackupFlags& flags, Console& console) {
  const platform::StopRequests stop;
  KF_LET(const auto size, coordinator::restore(flags.backup, flags.data_folder, stop.token()));
  const CopyReply reply{.folder = flags.data_folder.string(), .size = size};
  console.report(reply,
                 fmt::format("Restored {} to {}\n", format_size(size), printable(reply.folder)));
  return ExitCode::success;
}

}  // namespace

Command backup_command() {
  const auto flags = std::make_shared<BackupFlags>();
  return {.name = "backup",
          .summary = "Copy a coordinator's data, also while it runs",
          .details = "The copy holds the database, logs, artifacts and token files.",
          .examples = {"backup --data farm-data --out backups/monday"},
          .options = {data_option(flags->data_folder, "The coordinator's data folder"),
                      {.name = "--out",
                       .value = "DIR",
                       .help = "A new or empty folder for the backup",
                       .field = &flags->backup,
                       .required = true,
                       .is_folder = true}},
          .action = action_of(make_backup, flags)};
}

Command restore_command() {
  const auto flags = std::make_shared<BackupFlags>();
  return {.name = "restore",
          .summary = "Make a coordinator's data folder from a backup",
          .examples = {"restore --from backups/monday --data farm-data"},
          .options = {{.name = "--from",
                       .value = "DIR",
                       .help = "The backup",
                       .field = &flags->backup,
                       .required = true,
                       .is_folder = true},
                      data_option(flags->data_folder, "A new or empty folder for the data")},
          .action = action_of(restore_backup, flags)};
}

}  // namespace kernelfarm::cli
