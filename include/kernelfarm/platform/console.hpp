#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "kernelfarm/base/bytes.hpp"
#include "kernelfarm/platform/process.hpp"

namespace kernelfarm::platform {

/// The width in columns, if this process's stream is a terminal that understands colours.
std::optional<int> terminal_width(Stream stream);

/// Standard input, as bytes.
ByteSource standard_input();

/// How a batch scheduler asks for a stop. Windows has neither signal.
struct StopRules {
  bool takes_notice = false;         ///< SIGUSR1 asks for one too, and never ends the process.
  bool bears_repeated_term = false;  ///< No SIGTERM ends the process.
};

/// While it lives, Ctrl-C and the system's request to terminate ask for a stop; a second one ends
/// the process. Make it before any other thread starts.
class StopRequests {
 public:
  explicit StopRequests(StopRules rules = {});
  ~StopRequests();
  [[nodiscard]] std::stop_token token() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernelfarm::platform
