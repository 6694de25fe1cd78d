#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "early_compiles.hpp"
#include "stage/stage.hpp"

namespace kernelfarm::pipeline {

/// Examines a launch, and gives its compile if this job must get it done. Fails if it cannot be
/// examined, or not yet. Never waits for another job.
using Triage = std::function<Result<std::optional<Wanted>>(launcher::Launch&)>;

/// Finds the misses among the compiles that ninja has not reached, for projects that chain targets
/// which do not need each other.
struct LookAhead {
  const Stage& stage;
  const OfferBoard& board;
  EarlyCompiles& early;
  Triage triage;

  /// Starts each miss early. One whose inputs are missing is tried again when the build has moved.
  void run(std::vector<launcher::Announcement> compiles, const std::stop_token& stop) const;

 private:
  [[nodiscard]] Result<> consider(const launcher::Announcement& command,
                                  const std::stop_token& stop) const;
};

/// How the leader does an early compile itself. It takes a sandbox to keep that out of the build's
/// folders, so without one this is empty.
EarlyCompiles::CompileHere compile_beside(const Stage& stage, const Machine& machine);

}  // namespace kernelfarm::pipeline
