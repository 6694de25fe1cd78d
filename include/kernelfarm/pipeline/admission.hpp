#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>

#include "kernelfarm/protocol/cache.hpp"

namespace kernelfarm::pipeline {

/// What a command asks of the machine: one core, and memory.
struct Need {
  protocol::CompileCost expected;  ///< Zero where it is not known.
  bool alone = false;              ///< Nothing else may run beside it.
  bool brief = false;              ///< A scan or a replay, which must not wait behind compiles.
  bool light = false;              ///< No GPU compile: if its cost is not known, it is small.
};

/// Lets commands start as they fit the machine's cores and memory, the longest first. One that can
/// never fit runs alone. Thread-safe.
class Admission {
 public:
  /// A command's share of the machine, given back when the last copy goes.
  using Seat = std::shared_ptr<const void>;

  Admission(int cores, std::uint64_t memory_bytes);
  ~Admission();

  /// Waits for a seat. Null after a stop.
  [[nodiscard]] Seat take(const Need& need, const std::stop_token& stop);
  /// Null unless there is room now.
  [[nodiscard]] Seat try_take(const Need& need);

  [[nodiscard]] std::uint64_t memory_bytes() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kernelfarm::pipeline
