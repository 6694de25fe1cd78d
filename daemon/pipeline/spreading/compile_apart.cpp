#include "compile_apart.hpp"

#include <cstdint>

#include "kernelfarm/platform/folder.hpp"

#include "stage/launching.hpp"

namespace kernelfarm::pipeline {
namespace {

/// Without a sandbox, compiles with the same inputs share their folders, so only the first unpacks.
Result<> lay_out_inputs(launcher::Launch& launch, const ByteSource& inputs, const Stage& stage) {
  if (stage.confinement) return launch.unpack_inputs(inputs);
  KF_LET(auto stamp,
         platform::wait_for_lock(stage.workspace.build / "kernelfarm-inputs", launch.ended()));
  KF_LET(const std::uint64_t stamped_size, stamp.size());
  if (stamped_size > 0) return {};
  KF_TRY(launch.unpack_inputs(inputs));
  return stamp.write_at(0, "unpacked\n");
}

Result<protocol::HelpReport> conduct_apart(launcher::Launch& launch,
                                           const protocol::CompileOffer& offer, const Stage& stage,
                                           const cache::Shelf& shelf) {
  KF_LET(const ByteSource inputs, shelf.read(offer.inputs));
  KF_TRY(lay_out_inputs(launch, inputs, stage));
  // A failed scan's own words could pass for a compiler's error in the leader's log.
  const Result<cache::Fingerprint> fingerprint = launch.examine();
  if (fingerprint.failed_with(ErrorCode::cancelled)) return fingerprint.error();
  if (!fingerprint || fingerprint->key != offer.key) {
    return fail(ErrorCode::conflict, "its compilers or system headers are not the leader's");
  }

  KF_LET(const launcher::Ran ran, launch.run());
  if (ran.killed_for_memory) return fail(ErrorCode::io, "the compile needs more memory there");
  if (!ran.succeeded) {
    return protocol::HelpReport{
        .cost = ran.cost, .problem = "it does not compile", .compile_failed = true};
  }
  KF_LET(const protocol::Pack result,
         shelf.add([&](const ByteSink& sink) { return launch.pack_result(sink); }));
  return protocol::HelpReport{.result = result, .cost = ran.cost};
}

}  // namespace

Result<protocol::HelpReport> compile_apart(const protocol::CompileOffer& offer, const Stage& stage,
                                           const Machine& machine, const std::stop_token& stop) {
  if (!machine.shelf) return fail(ErrorCode::io, "it cannot open its cache");
  protocol::HelpReport report;
  const auto use = [&](launcher::Launch& launch) -> Result<> {
    KF_LET(report, conduct_apart(launch, offer, stage, *machine.shelf));
    return {};
  };
  const launcher::Announcement command{.arguments = offer.arguments,
                                       .folder = offer.folder,
                                       .environment = offer.environment,
                                       .is_gpu_compile = true};
  KF_TRY(launch_apart(stage, command, use, stop));
  return report;
}

}  // namespace kernelfarm::pipeline
