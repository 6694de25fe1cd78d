#pragma once

#include <optional>
#include <string>

#include "kernelfarm/pipeline/admission.hpp"
#include "kernelfarm/protocol/cache.hpp"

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
    std::string helper;     ///< Empty if this machine compiled it ahead of ninja.
    protocol::Pack result;  ///< On the machine's shelf.
    protocol::CompileCost cost;
  };
  std::optional<Helped> helped;
};

}  // namespace kernelfarm::pipeline
