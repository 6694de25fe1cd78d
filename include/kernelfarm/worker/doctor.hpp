#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernelfarm/worker/worker.hpp"

namespace kernelfarm::worker {

enum class CheckStatus {
  ok,
  warning,  ///< The worker runs, but some jobs may suffer.
  failed,
  skipped,
};
BOOST_DESCRIBE_ENUM(CheckStatus, ok, warning, failed, skipped)

struct Check {
  std::string name;
  CheckStatus status = CheckStatus::ok;
  std::string detail;
  std::optional<std::string> remedy;
};
BOOST_DESCRIBE_STRUCT(Check, (), (name, status, detail, remedy))

struct Checkup {
  bool healthy = true;  ///< No check has failed.
  std::vector<Check> checks;
};
BOOST_DESCRIBE_STRUCT(Checkup, (), (healthy, checks))

/// Checks what a worker with these options would need, and changes nothing here or in the farm. A
/// check whose option is empty is skipped.
Checkup examine(const Options& options);

}  // namespace kernelfarm::worker
