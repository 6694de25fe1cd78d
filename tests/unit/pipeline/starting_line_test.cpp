#include "spreading/starting_line.hpp"

#include <string>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace kernelfarm::pipeline {
namespace {

/// The outputs as they start, if all come at once.
std::string starting_order(const std::vector<protocol::PastCompile>& past) {
  StartingLine line(past);
  std::string order;
  {
    std::vector<std::jthread> launches;
    launches.reserve(past.size());
    for (const protocol::PastCompile& compile : past) {
      launches.emplace_back([&line, &order, &compile] {
        line.start_in_turn(compile.output, compile.cost, [&] { order += compile.output; }, {});
      });
    }
  }
  return order;
}

TEST(StartingLine, TheLongestStartsFirstWhicheverComesFirst) {
  EXPECT_EQ(starting_order({{"a", {300}}, {"b", {400}}, {"c", {500}}}), "cba");
}

TEST(StartingLine, ACompileThatWasNeverTimedCountsAsTheLongest) {
  EXPECT_EQ(starting_order({{"a", {300}}, {"b", {400}}, {"c", {}}}), "cba");
}

TEST(StartingLine, ALongerCompileThatNeverComesHoldsNobodyBack) {
  StartingLine line({{"cached", {480}}, {"short", {1}}});
  bool started = false;
  line.start_in_turn("short", {1}, [&] { started = true; }, {});
  EXPECT_TRUE(started);
}

}  // namespace
}  // namespace kernelfarm::pipeline
