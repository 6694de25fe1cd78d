#include "kernelfarm/pipeline/admission.hpp"

#include <future>
#include <iterator>
#include <map>
#include <random>

#include "kernelfarm/base/bytes.hpp"
#include "kernelfarm/pipeline/seating.hpp"

#include "support/support.hpp"

namespace kernelfarm::pipeline {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using Ticket = Seating::Ticket;

Need need_of(double seconds, std::uint64_t gibibytes = 1) {
  return {.expected = {.seconds = seconds, .peak_memory_bytes = gibibytes * gibibyte}};
}

TEST(Seating, TheUntimedKernelGoesFirstThenTheLongestAndUntimedLightWorkLast) {
  Seating seating(4, 64 * gibibyte);
  const Ticket light = seating.arrive({.light = true});
  const Ticket quick = seating.arrive(need_of(10));
  const Ticket slow = seating.arrive(need_of(400));
  const Ticket untimed = seating.arrive({});
  EXPECT_THAT(seating.admit(), ElementsAre(untimed, slow, quick, light));
}

TEST(Seating, LeavesHeadroomOverThePastPeak) {
  Seating seating(8, 4 * gibibyte);
  for (int count = 0; count < 4; ++count)
    seating.arrive(need_of(10));
  EXPECT_EQ(seating.admit().size(), 3U);
}

TEST(Seating, OthersTakeOnlyWhatTheFirstInLineWillNotNeed) {
  Seating seating(8, 12 * gibibyte);
  const Ticket running = seating.arrive(need_of(100, 5));
  seating.admit();
  const Ticket large = seating.arrive(need_of(50, 8));
  const Ticket small = seating.arrive(need_of(10, 2));
  seating.arrive(need_of(10, 2));
  EXPECT_THAT(seating.admit(), ElementsAre(small));
  seating.leave(running);
  EXPECT_THAT(seating.admit(), ElementsAre(large));
}

TEST(Seating, AStreamOfLongCompilesCannotStarveAShortOne) {
  Seating seating(1, 64 * gibibyte);
  const Ticket quick = seating.arrive(need_of(1));
  std::vector<Ticket> seated;
  for (int round = 0; round < 100; ++round) {
    seating.arrive(need_of(100));
    seated.push_back(seating.admit().at(0));
    seating.leave(seated.back());
  }
  EXPECT_THAT(seated, Contains(quick));
}

TEST(Seating, BriefWorkPassesAFullMachineButOnlySoMuchOfIt) {
  Seating seating(4, 64 * gibibyte);
  seating.arrive({.alone = true});
  seating.admit();
  for (int count = 0; count < 5; ++count)
    seating.arrive({.brief = true});
  EXPECT_EQ(seating.admit().size(), 2U);
  EXPECT_THAT(seating.admit(), IsEmpty());
}

void expect_room_for(const std::map<Ticket, Need>& seated, int cores, std::uint64_t memory) {
  int compiles = 0;
  bool alone = false;
  std::uint64_t reserved = 0;
  for (const auto& [ticket, need] : seated) {
    if (need.brief) continue;
    ++compiles;
    alone = alone || need.alone;
    reserved += memory_to_reserve(need);
  }
  EXPECT_LE(compiles, alone ? 1 : cores);
  EXPECT_TRUE(compiles == 1 || reserved <= memory);
}

TEST(Seating, NeverOverfillsTheMachineAndSeatsEveryoneInTheEnd) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto below = [&](std::size_t bound) { return static_cast<int>(random() % bound); };
    const int cores = 1 + below(8);
    const std::uint64_t memory = (1 + (random() % 16)) * gibibyte;
    Seating seating(cores, memory);
    std::map<Ticket, Need> waiting;
    std::map<Ticket, Need> seated;
    for (int step = 0; step < 100 || !seated.empty(); ++step) {
      auto& leavers = below(10) == 0 ? waiting : seated;
      if (step < 100 && below(3) > 0) {
        Need need = need_of(below(5), random() % 6);
        need.alone = below(15) == 0;
        need.brief = below(6) == 0;
        need.light = below(4) == 0;
        waiting[seating.arrive(need)] = need;
      } else if (!leavers.empty()) {
        const Ticket ticket = std::next(leavers.begin(), below(leavers.size()))->first;
        seating.leave(ticket);
        leavers.erase(ticket);
      }
      for (const Ticket ticket : seating.admit())
        ASSERT_TRUE(seated.insert(waiting.extract(ticket)).inserted);
      expect_room_for(seated, cores, memory);
    }
    EXPECT_TRUE(waiting.empty());
  }
}

TEST(Admission, ASeatIsFreeOnceItsLastCopyGoes) {
  Admission admission(1, 8 * gibibyte);
  Admission::Seat seat = admission.try_take({});
  Admission::Seat copy = seat;
  ASSERT_TRUE(seat);
  seat.reset();
  EXPECT_FALSE(admission.try_take({}));
  auto next = std::async(std::launch::async, [&] { return admission.take({}, {}); });
  copy.reset();
  EXPECT_TRUE(next.get());
}

TEST(Admission, AStopEndsTheWaitAndGivesUpThePlaceInLine) {
  Admission admission(2, 8 * gibibyte);
  const Admission::Seat seat = admission.try_take(need_of(1));
  std::stop_source stop;
  auto alone = std::async(std::launch::async,
                          [&] { return admission.take({.alone = true}, stop.get_token()); });
  EXPECT_TRUE(test::eventually([&] { return !admission.try_take(need_of(1)); }));
  stop.request_stop();
  EXPECT_FALSE(alone.get());
  EXPECT_TRUE(admission.try_take(need_of(1)));
}

}  // namespace
}  // namespace kernelfarm::pipeline
