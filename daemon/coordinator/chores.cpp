#include "chores.hpp"

#include <utility>

#include "kernelfarm/base/log.hpp"

namespace kernelfarm::coordinator {
namespace {

/// Of failures in a row, only the first is logged.
void repeat(const std::string& name, Duration interval, const Chores::Round& round,
            const std::stop_token& stop) {
  bool was_failing = false;
  while (!stop.stop_requested()) {
    const Result<> done = round(stop);
    if (!done && !was_failing && !stop.stop_requested()) {
      log::error("cannot {}: {}", name, done.error().text());
    }
    was_failing = !done;
    sleep_for(interval, stop);
  }
}

}  // namespace

void Chores::for_farm(std::string name, Duration interval, Round round) {
  for_self(std::move(name), interval, std::move(round));
}

void Chores::for_self(std::string name, Duration interval, Round round) {
  threads_.emplace_back([name = std::move(name), interval, round = std::move(round)](
                            const std::stop_token& stop) { repeat(name, interval, round, stop); });
}

}  // namespace kernelfarm::coordinator
