#include "kernelfarm/config/cron.hpp"

#include <chrono>
#include <random>
#include <string>

#include "support/support.hpp"

namespace kernelfarm::config {
namespace {

/// Times are written to the minute.
std::string tick_after(const std::string& schedule, const std::string& time) {
  const Result<Cron> cron = parse_cron(schedule);
  if (!cron) return cron.error().message;
  const Time after = parse_time(time + ":00.000Z").value_or(Time());
  return format_time(next_time(*cron, after).value_or(Time())).substr(0, time.size());
}

TEST(Cron, ComesAtItsNextMinute) {
  EXPECT_EQ(tick_after("@Daily", "2026-12-31T00:00"), "2027-01-01T00:00");
  EXPECT_EQ(tick_after("*/20 9-17 * * *", "2026-03-02T17:40"), "2026-03-03T09:00");
  EXPECT_EQ(tick_after(" 30\t2  * * MON-fri", "2026-03-06T03:00"), "2026-03-09T02:30");
  EXPECT_EQ(tick_after("0 0 * * 7", "2026-03-02T00:00"), "2026-03-08T00:00");
  EXPECT_EQ(tick_after("0 0 29 feb *", "2096-03-01T00:00"), "2104-02-29T00:00");
}

TEST(Cron, TakesEitherOfItsDaysUnlessOneBeginsWithAStar) {
  EXPECT_EQ(tick_after("0 0 13 * fri", "2026-03-01T00:00"), "2026-03-06T00:00");
  EXPECT_EQ(tick_after("0 0 4,20 * fri", "2026-03-01T00:00"), "2026-03-04T00:00");
  EXPECT_EQ(tick_after("0 0 */2 * fri", "2026-03-01T00:00"), "2026-03-13T00:00");
}

TEST(Cron, RefusesWhatIsMalformedOrNeverComes) {
  for (const char* text : {"", "@reboot", "* * * *", "* * * * * *", "60 * * * *", "* * 0 * *",
                           "*/0 * * * *", "*/60 * * * *", "5/2 * * * *", "9-3 * * * *",
                           "1, * * * *", "-1 * * * *", "* * * mon *", "0 0 30 2 *"}) {
    EXPECT_TRUE(parse_cron(text).failed_with(ErrorCode::invalid_input)) << text;
  }
}

TEST(Cron, AgreesWithCountingTheMinutes) {
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return std::uniform_int_distribution(0, limit - 1)(random); };
  for (int round = 0; round < 300; ++round) {
    const int step = 1 + below(59);
    const int hour = below(24);
    const int weekday = below(8);
    const std::string text = fmt::format("*/{} {}-23 * * {}", step, hour, weekday);
    const Result<Cron> cron = parse_cron(text);
    ASSERT_TRUE(cron.ok()) << text;

    const int start = below(100'000'000);
    const auto matches = [&](int minute) {
      constexpr int thursday = 4;
      return minute % 60 % step == 0 && minute / 60 % 24 >= hour &&
             (minute / 1440 + thursday) % 7 == weekday % 7;
    };
    int expected = start + 1;
    while (!matches(expected)) {
      ++expected;
    }
    const Time after = Time(std::chrono::minutes(start)) + Duration(below(60'000));
    EXPECT_TRUE(next_time(*cron, after) == Time(std::chrono::minutes(expected))) << text;
  }
}

}  // namespace
}  // namespace kernelfarm::config
