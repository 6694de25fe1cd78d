#include <memory>
#include <utility>

#include "kernelfarm/platform/console.hpp"

#include "commands.hpp"
#include "local_sdks.hpp"
#include "sdk_replies.hpp"

namespace kernelfarm::cli {
namespace {

Result<ExitCode> verify_sdks(const LocalSdkFlags& flags, Console& console) {
  const platform::StopRequests stop;
  KF_LET(const auto store, flags.open_store());
  KF_LET(const auto selected, flags.select_from(store));
  const auto show = [&](std::string_view bytes) { console.note_lines(bytes); };
  SdkVerifyReply reply;
  std::string text = selected.empty() ? "No SDK is installed.\n" : "";
  for (const protocol::Sdk& each : selected) {
    const auto faults = store.verify(each, show, stop.token());
    if (faults.failed_with(ErrorCode::cancelled)) return faults.error();
    VerifiedSdk verified{.name = each.name,
                         .version = each.version,
                         .faults = faults ? *faults : std::vector{faults.error().text()}};
    text += fmt::format("{} {}: {}\n", each.name, each.version,
                        verified.faults.empty() ? "sound" : "damaged");
    for (const std::string& fault : verified.faults) {
      text += labelled(" ", fault);
      reply.sound = false;
    }
    reply.sdks.push_back(std::move(verified));
  }
  console.report(reply, text);
  return reply.sound ? ExitCode::success : ExitCode::farm_failed;
}

}  // namespace

Command sdk_verify_command() {
  const auto flags = std::make_shared<LocalSdkFlags>();
  return {.name = "verify",
          .summary = "Check installed SDKs for damage",
          .details =
              "It compares their files with those installed, and probes them again. It exits 3 if "
              "one is damaged: delete that one's folder, and the next job installs it anew.",
          .examples = {"sdk verify --data work", "sdk verify --data work hip 5.7.31921"},
          .options = flags->folder_options() + flags->name_options(false),
          .action = action_of(verify_sdks, flags)};
}

}  // namespace kernelfarm::cli
