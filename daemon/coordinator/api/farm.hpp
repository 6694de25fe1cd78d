#pragma once

#include "kernelfarm/api/api.hpp"

#include "wakeups.hpp"

namespace kernelfarm::api {

/// What every handler works on.
struct Farm : Storage {
  Farm(config::Config settings, Storage storage);

  /// Logs the end of an attempt, and wakes whoever it concerns.
  void announce(const store::Ending& ending);

  const config::Config config;
  Wakeups wakeups;
};

}  // namespace kernelfarm::api
