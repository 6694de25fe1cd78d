#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/scheduler/affinity.hpp"
#include "kernelfarm/scheduler/matching.hpp"

namespace kernelfarm::api {

/// A queued job, as one coordinator tells the others of it.
struct OfferHint {
  scheduler::Demand demand;
  std::optional<scheduler::Supplies> supplies;

  /// "queued ENV SYSTEM ARCHITECTURE SANDBOX PATCH [TRACK [SDK VERSION]…]", with `*` for any.
  [[nodiscard]] std::string text() const;
  static std::optional<OfferHint> parse(std::string_view text);
};

}  // namespace kernelfarm::api
