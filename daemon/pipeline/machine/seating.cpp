#include "kernelfarm/pipeline/seating.hpp"

#include <algorithm>
#include <utility>

#include "kernelfarm/base/bytes.hpp"
#include "kernelfarm/protocol/reserve.hpp"

namespace kernelfarm::pipeline {
namespace {

constexpr std::uint64_t unknown_light_memory = 256 * mebibyte;
/// Above the number of kernels in a build, so that it seldom upsets the order.
constexpr int most_overtakings = 64;
constexpr int least_brief_seats = 2;

double seconds_to_expect(const Need& need) {
  return need.light ? need.expected.seconds : protocol::seconds_to_rank_by(need.expected);
}

}  // namespace

std::uint64_t memory_to_reserve(const Need& need) {
  if (need.light && need.expected.peak_memory_bytes == 0) return unknown_light_memory;
  return protocol::memory_for_compile(need.expected);
}

Seating::Seating(int cores, std::uint64_t memory_bytes)
    : machine_{.cores = std::max(cores, 1), .memory_bytes = memory_bytes} {}

Seating::Ticket Seating::arrive(const Need& need) {
  const Ticket ticket = next_ticket_++;
  if (need.brief) {
    brief_waiting_.push_back(ticket);
    return ticket;
  }
  const Share asked{.cores = 1, .memory_bytes = memory_to_reserve(need)};
  const bool takes_all = need.alone || asked.memory_bytes > machine_.memory_bytes;
  waiting_.push_back({.ticket = ticket,
                      .share = takes_all ? machine_ : asked,
                      .seconds = seconds_to_expect(need)});
  return ticket;
}

std::vector<Seating::Ticket> Seating::admit() {
  std::vector<Ticket> admitted;
  admit_compiles(admitted);
  admit_brief(admitted);
  return admitted;
}

void Seating::leave(Ticket ticket) {
  const auto holds_it = [&](const Guest& guest) { return guest.ticket == ticket; };
  std::erase_if(waiting_, holds_it);
  std::erase_if(seated_, holds_it);
  std::erase(brief_waiting_, ticket);
  std::erase(brief_seated_, ticket);
}

bool Seating::goes_before(const Guest& one, const Guest& other) {
  const bool overdue = one.overtaken >= most_overtakings;
  if (overdue != (other.overtaken >= most_overtakings)) return overdue;
  if (!overdue && one.seconds != other.seconds) return one.seconds > other.seconds;
  return one.ticket < other.ticket;
}

bool Seating::fits(Share one, Share other, Share third) const {
  return one.cores + other.cores + third.cores <= machine_.cores &&
         one.memory_bytes + other.memory_bytes + third.memory_bytes <= machine_.memory_bytes;
}

Seating::Share Seating::in_use(bool by_jumpers_only) const {
  Share used;
  for (const Guest& guest : seated_) {
    if (by_jumpers_only && !guest.jumped) continue;
    used.cores += guest.share.cores;
    used.memory_bytes += guest.share.memory_bytes;
  }
  return used;
}

void Seating::admit_compiles(std::vector<Ticket>& admitted) {
  while (!waiting_.empty()) {
    std::ranges::sort(waiting_, goes_before);
    const Share used = in_use();
    const Share jumpers = in_use(true);
    const Guest& first = waiting_.front();
    const auto next = std::ranges::find_if(waiting_, [&](const Guest& guest) {
      return fits(guest.share, used) &&
             (&guest == &first || fits(guest.share, jumpers, first.share));
    });
    if (next == waiting_.end()) return;

    next->jumped = next != waiting_.begin();
    admitted.push_back(next->ticket);
    seated_.push_back(*next);
    waiting_.erase(next);
    for (Guest& guest : waiting_) {
      if (guest.ticket < admitted.back()) ++guest.overtaken;
    }
  }
}

void Seating::admit_brief(std::vector<Ticket>& admitted) {
  const int allowance = std::max(least_brief_seats, machine_.cores - in_use().cores);
  while (!brief_waiting_.empty() && std::cmp_less(brief_seated_.size(), allowance)) {
    admitted.push_back(brief_waiting_.front());
    brief_seated_.push_back(brief_waiting_.front());
    brief_waiting_.erase(brief_waiting_.begin());
  }
}

}  // namespace kernelfarm::pipeline
