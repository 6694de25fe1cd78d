#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernelfarm/launcher/launch.hpp"
#include "kernelfarm/pipeline/pipeline.hpp"

#include "journal.hpp"
#include "recipe.hpp"
#include "stage.hpp"

namespace kernelfarm::pipeline {

/// A compile that is not in the cache.
struct Wanted {
  std::string key;
  std::string output;
  Need need;
};

/// Where a compile got done, or may now be: one of the two, or neither once its launcher is gone.
struct Placement {
  Admission::Seat seat;
  struct Helped {
    std::string helper;
    protocol::Pack result;  ///< On the machine's shelf.
    protocol::CompileCost cost;
  };
  std::optional<Helped> helped;
};

/// Shares one job's compiles between this machine and its helpers. Thread-safe.
class Spreader {
 public:
  /// Examines a launch, and gives its compile if this job must get it done. Never waits for
  /// another job.
  using Triage = std::function<std::optional<Wanted>(launcher::Launch&)>;

  Spreader(const protocol::Plan& plan, const Machine& machine, FarmLink farm, const Stage& stage,
           Journal& journal);
  ~Spreader();

  /// Waits for a seat here or a helper's result, whichever comes first. `launch` is examined.
  Placement place(launcher::Launch& launch, const Wanted& compile);

  /// In the background, offers the compiles that ninja has not reached but whose inputs are there.
  void look_ahead(const Recipe& recipe, Triage triage);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernelfarm::pipeline
