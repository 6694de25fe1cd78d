#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "kernelfarm/sdk/store.hpp"

namespace kernelfarm::sdk {

/// What a probe learnt. It is stored, so a new field needs a default that means "unknown".
struct Findings {
  std::optional<std::string> reported_version;
  bool compiled_kernel = false;
  Facts facts;
};
BOOST_DESCRIBE_STRUCT(Findings, (), (reported_version, compiled_kernel, facts))

/// Proves that the SDK works, in the folder `scratch`. One that does not is `invalid_input`.
Result<Findings> probe(const Installed& installed, const fs::path& scratch, const LogWriter& log,
                       const std::stop_token& stop);

}  // namespace kernelfarm::sdk
