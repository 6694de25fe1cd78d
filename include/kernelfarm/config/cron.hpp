#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/base/time.hpp"

namespace kernelfarm::config {

/// A set of minutes in UTC, written as in crontab(5).
struct Cron {
  using Field = std::bitset<60>;

  std::string text;  ///< Its five fields, in lower case and one space apart.
  Field minutes;
  Field hours;
  Field days;
  Field months;
  Field weekdays;                   ///< Sunday is 0.
  bool either_day_matches = false;  ///< Neither `days` nor `weekdays` began with `*`.
};

/// Five fields, or a name such as `@daily`. Refuses a schedule that never comes.
Result<Cron> parse_cron(std::string_view text);

/// The schedule's first minute that is later than `after`. A parsed schedule always has one.
std::optional<Time> next_time(const Cron& cron, Time after);

}  // namespace kernelfarm::config
