#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "kernelfarm/cache/fingerprint.hpp"
#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/protocol/cache.hpp"

/// The program in front of each of a build's commands. It runs inside the build, holds no
/// credential, and only does what the pipeline tells it; the pipeline opens no path that it names.
namespace kernelfarm::launcher {

/// A command as its launcher announced it. The build chose all of it.
struct Announcement {
  std::vector<std::string> arguments;
  std::string folder;
  platform::Environment environment;
  bool is_gpu_compile = false;
};
BOOST_DESCRIBE_STRUCT(Announcement, (), (arguments, folder, environment, is_gpu_compile))

struct Ran {
  bool succeeded = false;
  bool killed_for_memory = false;
  protocol::CompileCost cost;
};
BOOST_DESCRIBE_STRUCT(Ran, (), (succeeded, killed_for_memory, cost))

/// The pipeline's hold on one waiting launcher, for one thread at a time. Once it is let go, the
/// launcher ends as its last `run` or `replay` did, and fails if there was neither.
class Launch {
 public:
  virtual ~Launch() = default;

  [[nodiscard]] virtual const Announcement& announcement() const = 0;
  /// Fires when the launcher is gone or its server closes. Every call then fails as `cancelled`.
  [[nodiscard]] virtual std::stop_token ended() const = 0;

  /// As `cache::fingerprint_of`. The calls that pack or replay work on this fingerprint.
  virtual Result<cache::Fingerprint> examine() = 0;
  /// What a GPU compile prints is held back until the end, so a second run replaces the first.
  virtual Result<Ran> run() = 0;
  /// Fails if a new fingerprint differs from the one before the run.
  virtual Result<> pack_result(const ByteSink& sink) = 0;
  virtual Result<> replay(const ByteSource& result) = 0;

  virtual Result<> pack_inputs(const ByteSink& sink) = 0;
  virtual Result<> unpack_inputs(const ByteSource& inputs) = 0;
};

}  // namespace kernelfarm::launcher
