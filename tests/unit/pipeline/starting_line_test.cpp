#include "starting_line.hpp"

#include <string>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace kernelfarm::pipeline {
namespace {

TEST(StartingLine, TheLongestStartsFirstWhicheverComesFirst) {
  const std::vector<protocol::PastCompile> past{{"a", {300}}, {"b", {400}}, {"c", {500}}};
  StartingLine line(past);
  std::string order;
  {
    std::vector<std::jthread> launches;
    launches.reserve(past.size());
    for (const protocol::PastCompile& compile : past) {
      launches.emplace_back([&line, &order, &compile] {
        line.start_in_turn(compile.output, compile.cost.seconds, [&] { order += compile.output; },
                           {});
      });
    }
  }
  EXPECT_EQ(order, "cba");
}

TEST(StartingLine, ALongerCompileThatNeverComesHoldsNobodyBack) {
  StartingLine line({{"cached", {480}}, {"short", {1}}});
  bool started = false;
  line.start_in_turn("short", 1, [&] { started = true; }, {});
  EXPECT_TRUE(started);
}

}  // namespace
}  // namespace kernelfarm::pipeline
