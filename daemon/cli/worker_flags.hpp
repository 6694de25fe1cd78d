#pragma once

#include <string>

#include "kernelfarm/platform/machine.hpp"
#include "kernelfarm/worker/worker.hpp"

#include "daemon.hpp"

namespace kernelfarm::cli {

/// The flags of `worker`, which `doctor` takes too.
struct WorkerFlags {
  std::string coordinator;
  std::string keep_free;
  worker::Options options{.name = platform::host_name(), .cores = platform::usable_cores()};
  DaemonFlags daemon;

  Options all_options();
};

}  // namespace kernelfarm::cli
