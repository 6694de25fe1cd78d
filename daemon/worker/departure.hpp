#pragma once

#include <chrono>

#include "kernelfarm/base/time.hpp"
#include "kernelfarm/worker/worker.hpp"

namespace kernelfarm::worker {

/// How long each part of leaving may take.
struct Departure {
  Duration signal_lag{0};                       ///< As `pipeline::Machine::signal_lag`.
  Duration compiles = std::chrono::seconds(1);  ///< To upload finished compiles.
  Duration attempts = std::chrono::seconds(3);  ///< For those, the log and the outcome together.
  Duration goodbye = std::chrono::seconds(1);
};

/// A guest has no next start at which to finish, so it uses most of the 30 s that Slurm gives.
inline Departure departure_of(const Options& options) {
  using std::chrono::seconds;
  if (!options.is_guest) return {};
  return {.signal_lag = seconds(2),
          .compiles = seconds(12),
          .attempts = seconds(20),
          .goodbye = seconds(5)};
}

}  // namespace kernelfarm::worker
