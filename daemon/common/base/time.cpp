#include "kernelfarm/base/time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm {

namespace chrono = std::chrono;

Time system_now() {
  return chrono::floor<Duration>(chrono::system_clock::now());
}

std::string format_time(Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
  if (text.size() != std::string_view("2026-03-01T09:30:00.250Z").size()) return std::nullopt;
  const auto field = [text](std::size_t start, std::size_t length) {
    return parse_number<int>(text.substr(start, length)).value_or(0);
  };
  const chrono::sys_days day = chrono::year(field(0, 4)) / field(5, 2) / field(8, 2);
  const Time time = day + chrono::hours(field(11, 2)) + chrono::minutes(field(14, 2)) +
                    chrono::seconds(field(17, 2)) + Duration(field(20, 3));
  // Writing it back checks the separators and the range of every field at once.
  if (format_time(time) != text) return std::nullopt;
  return time;
}

std::string format_duration(Duration duration) {
  const auto seconds = chrono::round<chrono::seconds>(duration).count();
  if (seconds < 10) return fmt::format("{:.1f} s", chrono::duration<double>(duration).count());
  if (seconds < 60) return fmt::format("{} s", seconds);
  const auto minutes = seconds / 60;
  if (minutes < 60) return fmt::format("{} min {} s", minutes, seconds % 60);
  const auto hours = minutes / 60;
  if (hours < 48) return fmt::format("{} h {} min", hours, minutes % 60);
  return fmt::format("{} days", hours / 24);
}

bool sleep_for(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

Duration Stopwatch::elapsed() const {
  return chrono::floor<Duration>(chrono::steady_clock::now() - start_);
}

double Stopwatch::seconds() const {
  return chrono::duration<double>(elapsed()).count();
}

Duration Backoff::next() {
  std::random_device random;
  std::uniform_int_distribution<Duration::rep> jitter(next_.count() / 2, next_.count());
  next_ = std::min(next_ * 2, longest_);
  return Duration(jitter(random));
}

}  // namespace kernelfarm
