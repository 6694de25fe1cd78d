#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "commands.hpp"
#include "shared_options.hpp"

namespace kernelfarm::cli {
namespace {

struct AuditFlags {
  FarmFlags farm;
  std::optional<std::int64_t> limit;
  std::optional<std::string> cursor;
};

Result<ExitCode> list_audit(const AuditFlags& flags, Console& console) {
  KF_LET(auto farm, flags.farm.connect());
  KF_LET(const auto page, farm.audit(flags.limit, flags.cursor));
  Table table{.headings = {"TIME", "WHO", "FROM", "ACTION", "SUBJECT"}};
  for (const protocol::AuditEntry& entry : page.entries) {
    table.rows.push_back(
        {format_time(entry.time), entry.who, entry.peer, entry.action, entry.subject});
  }
  console.report(page, table.text(console.palette()));
  if (page.next) console.note(fmt::format("For older entries, add --cursor {}.", *page.next));
  return ExitCode::success;
}

}  // namespace

Command audit_command() {
  const auto flags = std::make_shared<AuditFlags>();
  return {.name = "audit",
          .summary = "List who changed what, newest first",
          .examples = {"audit", "audit --limit 1000 --json"},
          .options = Options{{.name = "--limit",
                              .value = "N",
                              .help = "At most this many entries",
                              .field = &flags->limit,
                              .least = 1},
                             {.name = "--cursor",
                              .value = "CURSOR",
                              .help = "Go on where the previous page ended",
                              .field = &flags->cursor}} +
                     flags->farm.options(),
          .action = action_of(list_audit, flags)};
}

}  // namespace kernelfarm::cli
