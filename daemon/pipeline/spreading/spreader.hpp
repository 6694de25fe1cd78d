#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <thread>

#include "kernelfarm/launcher/launch.hpp"
#include "kernelfarm/pipeline/pipeline.hpp"

#include "foreman/placement.hpp"
#include "journal/journal.hpp"
#include "look_ahead.hpp"
#include "stage/recipe.hpp"
#include "stage/stage.hpp"
#include "starting_line.hpp"

namespace kernelfarm::pipeline {

/// Shares one job's compiles between this machine and its helpers. Thread-safe.
class Spreader {
 public:
  Spreader(const protocol::Plan& plan, const Machine& machine, FarmLink farm, const Stage& stage,
           Journal& journal);

  /// To be held for as long as a launch of ninja's is conducted, so that nothing is done early for
  /// a command that is under way or over.
  [[nodiscard]] std::shared_ptr<const void> attend(const launcher::Launch& launch);

  /// Waits for a seat here or a helper's result, whichever comes first. `launch` is examined. A
  /// seat must be let go before the spreader is.
  Placement place(launcher::Launch& launch, const Wanted& compile);

  /// In the background, starts on the compiles that ninja has not reached but whose inputs are
  /// there. That begins at the job's first miss, and only once it has helpers.
  void look_ahead(const Recipe& recipe, Triage triage);

 private:
  /// What a job needs only if it can have helpers.
  struct Sharing {
    Sharing(const Machine& machine, const cache::Shelf& shelf, FarmLink farm, const Stage& stage,
            Journal& journal);
    OfferBoard board;
    EarlyCompiles early;
  };

  Admission::Seat free_seat(const Wanted& compile, const std::stop_token& stop);

  const protocol::Plan& plan_;
  const Machine& machine_;
  const Stage& stage_;
  StartingLine line_;
  std::stop_source first_miss_;
  std::optional<Sharing> sharing_;
  std::jthread scout_;
};

}  // namespace kernelfarm::pipeline
