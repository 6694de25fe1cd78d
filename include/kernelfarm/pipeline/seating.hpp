#pragma once

#include <cstdint>
#include <vector>

#include "kernelfarm/pipeline/admission.hpp"

namespace kernelfarm::pipeline {

/// The memory to set aside: the past peak with headroom, or a guess.
std::uint64_t memory_to_reserve(const Need& need);

/// Who runs next on one machine: `Admission`'s decisions, with no clock and no thread.
///
/// The longest goes first, and a GPU compile that was never timed counts as the longest. While the
/// first in line waits for memory, others may use only what it will not need. One that has been
/// overtaken too often goes to the front. Brief commands have a line of their own.
class Seating {
 public:
  /// Rises in order of arrival.
  using Ticket = std::uint64_t;

  Seating(int cores, std::uint64_t memory_bytes);

  Ticket arrive(const Need& need);
  /// Seats all who may start now, and names them in that order.
  std::vector<Ticket> admit();
  /// Gives up a seat, or a place in the line.
  void leave(Ticket ticket);

 private:
  struct Share {
    int cores = 0;
    std::uint64_t memory_bytes = 0;
  };
  struct Guest {
    Ticket ticket = 0;
    Share share;
    double seconds = 0;
    int overtaken = 0;    ///< By later arrivals.
    bool jumped = false;  ///< Seated while one before it in the line was waiting.
  };

  static bool goes_before(const Guest& one, const Guest& other);
  [[nodiscard]] bool fits(Share one, Share other, Share third = {0, 0}) const;
  [[nodiscard]] Share in_use(bool by_jumpers_only = false) const;
  void admit_compiles(std::vector<Ticket>& admitted);
  void admit_brief(std::vector<Ticket>& admitted);

  Share machine_;
  Ticket next_ticket_ = 0;
  std::vector<Guest> waiting_;
  std::vector<Guest> seated_;
  std::vector<Ticket> brief_waiting_;
  std::vector<Ticket> brief_seated_;
};

}  // namespace kernelfarm::pipeline
