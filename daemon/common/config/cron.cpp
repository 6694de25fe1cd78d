#include "kernelfarm/config/cron.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <utility>
#include <vector>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::config {
namespace {

struct CronColumn {
  std::string_view what;
  Cron::Field Cron::* field;
  std::size_t lowest;
  std::size_t highest;
  std::string_view names;  ///< Of the values from `lowest` on.
};

constexpr std::array cron_columns{
    CronColumn{"minute", &Cron::minutes, 0, 59, ""},
    CronColumn{"hour", &Cron::hours, 0, 23, ""},
    CronColumn{"day", &Cron::days, 1, 31, ""},
    CronColumn{"month", &Cron::months, 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    CronColumn{"weekday", &Cron::weekdays, 0, 7, "sun mon tue wed thu fri sat"},
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> named_schedules{{
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
}};

/// February 29 can take 40 years to fall on the same weekday again.
constexpr std::chrono::days longest_cron_gap{41 * 366};

Result<std::size_t> parse_cron_value(std::string_view text, const CronColumn& column) {
  const std::vector<std::string> names = split(column.names, ' ');
  if (const auto name = std::ranges::find(names, text); name != names.end()) {
    return column.lowest + static_cast<std::size_t>(name - names.begin());
  }
  const auto number = parse_number<std::size_t>(text);
  if (number && *number >= column.lowest && *number <= column.highest) return *number;
  return fail(ErrorCode::invalid_input, "`{:.50}` is not a valid {} in a schedule", text,
              column.what)
      .with_hint(fmt::format("Give a number from {} to {}.", column.lowest, column.highest));
}

/// `*`, `a` or `a-b`. The first and the last may have a `/step`.
Result<Cron::Field> parse_cron_range(std::string_view text, const CronColumn& column) {
  const std::string_view range = text.substr(0, text.find('/'));
  const auto dash = range.find('-');
  const bool has_end = dash != std::string_view::npos;
  std::size_t first = column.lowest;
  std::size_t last = column.highest;
  if (range != "*") {
    KF_LET(first, parse_cron_value(range.substr(0, dash), column));
    KF_LET(last, parse_cron_value(has_end ? range.substr(dash + 1) : range, column));
  }
  const bool has_step = range.size() < text.size();
  const std::size_t step =
      has_step ? parse_number<std::size_t>(text.substr(range.size() + 1)).value_or(0) : 1;
  if (first > last || step == 0 || step > column.highest ||
      (has_step && !has_end && range != "*")) {
    return fail(ErrorCode::invalid_input, "`{:.50}` is not a valid range of {}s", text, column.what)
        .with_hint(fmt::format("Write `1-5`, `*/2` or `1-5/2`, with a step from 1 to {}.",
                               column.highest));
  }
  Cron::Field values;
  for (std::size_t value = first; value <= last; value += step) {
    values.set(value);
  }
  return values;
}

Result<Cron::Field> parse_cron_field(std::string_view text, const CronColumn& column) {
  Cron::Field values;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    KF_LET(const Cron::Field range, parse_cron_range(text.substr(start, end - start), column));
    values |= range;
    start = end + 1;
  }
  return values;
}

bool runs_on(const Cron& cron, std::chrono::sys_days day) {
  const std::chrono::year_month_day date(day);
  const bool by_date = cron.days[static_cast<unsigned>(date.day())];
  const bool by_weekday = cron.weekdays[std::chrono::weekday(day).c_encoding()];
  return cron.months[static_cast<unsigned>(date.month())] &&
         (cron.either_day_matches ? by_date || by_weekday : by_date && by_weekday);
}

}  // namespace

Result<Cron> parse_cron(std::string_view text) {
  std::string written = replace_all(to_lower(trim(text)), "\t", " ");
  for (const auto& [name, meaning] : named_schedules) {
    if (written == name) written = meaning;
  }
  const std::vector<std::string> fields = split(written, ' ');
  if (fields.size() != cron_columns.size()) {
    return fail(ErrorCode::invalid_input, "`{:.100}` is not a valid schedule", text)
        .with_hint(
            "Give minute, hour, day, month and weekday in UTC, such as \"30 2 * * mon-fri\", or "
            "\"@hourly\", \"@daily\", \"@weekly\", \"@monthly\" or \"@yearly\".");
  }
  Cron cron;
  cron.text = join(fields, " ");
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const CronColumn& column = cron_columns.at(i);
    KF_LET(cron.*column.field, parse_cron_field(fields[i], column));
  }
  if (cron.weekdays[7]) cron.weekdays.set(0);
  cron.either_day_matches = !fields[2].starts_with('*') && !fields[4].starts_with('*');
  if (next_time(cron, Time())) return cron;
  return fail(ErrorCode::invalid_input, "the schedule `{:.100}` never comes", text)
      .with_hint("Name a day that its month has.");
}

std::optional<Time> next_time(const Cron& cron, Time after) {
  constexpr std::size_t minutes_in_hour = 60;
  constexpr std::size_t minutes_in_day = 24 * minutes_in_hour;
  const auto today = std::chrono::floor<std::chrono::days>(after);
  for (auto day = today; day < today + longest_cron_gap; day += std::chrono::days(1)) {
    if (!runs_on(cron, day)) continue;
    for (std::size_t minute = 0; minute < minutes_in_day; ++minute) {
      if (!cron.hours[minute / minutes_in_hour] || !cron.minutes[minute % minutes_in_hour])
        continue;
      const Time time = day + std::chrono::minutes(static_cast<int>(minute));
      if (time > after) return time;
    }
  }
  return std::nullopt;
}

}  // namespace kernelfarm::config
