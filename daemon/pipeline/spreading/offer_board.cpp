#include "offer_board.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernelfarm/base/log.hpp"

#include "shelved_packs.hpp"
#include "stops.hpp"

namespace kernelfarm::pipeline {
namespace {

constexpr Duration lateness_check_interval = std::chrono::milliseconds(250);
constexpr Duration first_poll_pause = std::chrono::milliseconds(200);
constexpr Duration longest_poll_pause = std::chrono::seconds(3);

std::string helper_of(const protocol::OfferStatus& offer) {
  return offer.helper.value_or("a helper");
}

Error reason_for_return(const protocol::OfferStatus& offer) {
  if (offer.report.compile_failed) {
    return fail(ErrorCode::conflict, "it did not compile on {}", helper_of(offer));
  }
  return fail(ErrorCode::conflict, "{} declined: {:.300}", helper_of(offer),
              offer.report.problem.value_or("no reason was given"));
}

}  // namespace

/// The move for one compile, for as long as it is the right one.
class OfferBoard::Turn {
 public:
  Turn(OfferBoard& board, const std::string& key) : board_(board) {
    const std::scoped_lock lock(board.mutex_);
    move_ = board.ledger_.move_for(key, board.clock_());
    status_ = board.ledger_.status_of(key);
    board.turns_.push_back(this);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(board_.mutex_);
    board_.turns_.remove(this);
  }

  [[nodiscard]] Move move() const { return move_; }
  [[nodiscard]] const protocol::OfferStatus& status() const { return status_; }
  [[nodiscard]] std::stop_token over() const { return over_.get_token(); }

  void review(const OfferLedger& ledger, Time now) {
    if (ledger.move_for(status_.key, now) != move_) over_.request_stop();
  }

 private:
  OfferBoard& board_;
  Move move_ = Move::keep;
  protocol::OfferStatus status_;
  std::stop_source over_;
};

OfferBoard::OfferBoard(FarmLink farm, const cache::Shelf& shelf, Admission& admission,
                       Journal& journal, Clock clock)
    : farm_(farm),
      shelf_(shelf),
      admission_(admission),
      journal_(journal),
      clock_(std::move(clock)),
      follower_([this](const std::stop_token& stop) { follow(stop); }),
      timer_([this](const std::stop_token& stop) {
        while (sleep_for(lateness_check_interval, stop)) {
          amend([](OfferLedger&) {});
        }
      }) {}

OfferBoard::~OfferBoard() {
  timer_ = {};
  follower_ = {};
  for (const std::string& key : ledger_.standing()) {
    if (!farm_.helpers->withdraw(key, true, {})) break;
  }
}

bool OfferBoard::wait_for_helpers(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  amended_.wait(lock, stop, [this] { return ledger_.has_helpers(); });
  return !stop.stop_requested();
}

bool OfferBoard::has_offer(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  return ledger_.has_offer(key);
}

Result<protocol::CompileOffer> OfferBoard::draft(launcher::Launch& launch,
                                                 const Wanted& compile) const {
  const auto holds_secret = [this](const std::string& text) { return journal_.holds_secret(text); };
  const launcher::Announcement& command = launch.announcement();
  if (std::ranges::any_of(command.arguments, holds_secret)) {
    return fail(ErrorCode::forbidden, "its command holds a secret");
  }
  protocol::CompileOffer offer{.key = compile.key,
                               .output = compile.output,
                               .arguments = command.arguments,
                               .folder = command.folder,
                               .environment = command.environment,
                               .expected = compile.need.expected};
  std::erase_if(offer.environment,
                [&](const auto& variable) { return holds_secret(variable.second); });
  KF_LET(offer.inputs, shelf_.add([&](const ByteSink& sink) { return launch.pack_inputs(sink); }));
  return offer;
}

void OfferBoard::post(const protocol::CompileOffer& offer, const std::stop_token& stop) {
  Result<> posted = send_from(shelf_, offer.inputs, *farm_.packs, stop);
  if (posted) {
    // Noted first, since a list may tell of the offer before the reply to it arrives.
    amend([&](OfferLedger& ledger) { ledger.note_offered(offer.key, offer.expected.seconds); });
    posted = farm_.helpers->offer(offer, stop);
  }
  if (!posted) give_up_on(offer.key, offer.output, posted.error());
}

Placement OfferBoard::settle(const Wanted& compile, launcher::Launch* launch,
                             const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const Turn turn(*this, compile.key);
    const EitherStop over(stop, turn.over());
    if (turn.move() == Move::offer && launch != nullptr) {
      offer(*launch, compile, stop);
    } else if (turn.move() == Move::collect) {
      auto helped = collect(compile, turn.status(), stop);
      if (helped) return {.helped = std::move(helped)};
    } else if (turn.move() == Move::close) {
      give_up_on(compile.key, compile.output, reason_for_return(turn.status()));
    } else if (turn.move() == Move::wait) {
      wait_for_stop(over.token());
    } else if (Admission::Seat seat = admission_.take(compile.need, over.token())) {
      if (bring_home(compile, turn)) return {.seat = timed(std::move(seat))};
    }
  }
  return {};
}

void OfferBoard::retract(const std::string& key) {
  bool stood = false;
  amend([&](OfferLedger& ledger) {
    stood = std::ranges::count(ledger.standing(), key) > 0;
    if (stood) ledger.note_closed(key);
  });
  if (!stood) return;
  if (const Result<bool> withdrawn = farm_.helpers->withdraw(key, true, {}); !withdrawn) {
    log::debug("cannot withdraw an offer: {}", withdrawn.error().message);
  }
}

void OfferBoard::forsake(const std::string& key) {
  retract(key);
  if (farm_.cache == nullptr) return;
  if (const Result<> given_up = farm_.cache->give_up(key, {}); !given_up) {
    log::debug("cannot give up a key: {}", given_up.error().message);
  }
}

Admission::Seat OfferBoard::timed(Admission::Seat seat) {
  const void* const identity = seat.get();
  return {identity, [this, held = std::move(seat), watch = Stopwatch()](const void*) mutable {
            held.reset();
            amend([&](OfferLedger& ledger) { ledger.note_sibling(watch.seconds()); });
          }};
}

void OfferBoard::follow(const std::stop_token& stop) {
  Backoff pauses(first_poll_pause, longest_poll_pause);
  std::optional<std::int64_t> seen;
  while (!stop.stop_requested()) {
    const Result<protocol::OfferList> list = farm_.helpers->offers(seen, stop);
    if (!list) {
      seen.reset();
      amend([this](OfferLedger& ledger) { ledger.note_silence(clock_()); });
      sleep_for(pauses.next(), stop);
      continue;
    }
    seen = list->revision;
    pauses.reset();
    std::vector<std::string> strays;
    amend([&](OfferLedger& ledger) {
      ledger.note_list(*list, clock_());
      strays = ledger.strays_in(*list);
    });
    for (const std::string& key : strays) {
      if (!farm_.helpers->withdraw(key, true, stop)) break;
    }
  }
}

void OfferBoard::amend(const std::function<void(OfferLedger&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(ledger_);
  const Time now = clock_();
  for (Turn* turn : turns_) {
    turn->review(ledger_, now);
  }
  amended_.notify_all();
}

void OfferBoard::offer(launcher::Launch& launch, const Wanted& compile,
                       const std::stop_token& stop) {
  const Result<protocol::CompileOffer> drafted = draft(launch, compile);
  if (drafted) {
    post(*drafted, stop);
  } else {
    give_up_on(compile.key, compile.output, drafted.error());
  }
}

void OfferBoard::give_up_on(const std::string& key, const std::string& output, const Error& error) {
  amend([&](OfferLedger& ledger) { ledger.note_closed(key); });
  if (error.code == ErrorCode::cancelled) return;
  journal_.remark(fmt::format("No help with {}: {}", output, error.message));
}

bool OfferBoard::bring_home(const Wanted& compile, const Turn& turn) {
  const protocol::OfferStatus& status = turn.status();
  if (turn.move() == Move::race || turn.move() == Move::take_back) {
    // Without an answer the compile runs here, and the follower withdraws the offer later.
    const bool from_helper = turn.move() == Move::take_back;
    if (!farm_.helpers->withdraw(compile.key, from_helper, {}).value_or(true)) {
      amend([&](OfferLedger& ledger) { ledger.note_contested(compile.key); });
      return false;
    }
  }
  amend([&](OfferLedger& ledger) { ledger.note_closed(compile.key); });

  if (status.state == protocol::OfferState::taken) {
    journal_.remark(
        fmt::format("Compiling {} here, as {} is late", compile.output, helper_of(status)));
  }
  return true;
}

std::optional<Placement::Helped> OfferBoard::collect(const Wanted& compile,
                                                     const protocol::OfferStatus& status,
                                                     const std::stop_token& stop) {
  const std::optional<protocol::Pack>& result = status.report.result;
  const std::string helper = helper_of(status);
  const Result<> fetched = result ? fetch_onto(shelf_, *result, *farm_.packs, stop)
                                  : fail(ErrorCode::not_found, "{} sent no result", helper);
  if (stop.stop_requested()) return std::nullopt;
  if (!fetched || !result) {
    give_up_on(compile.key, compile.output, fetched.error());
    return std::nullopt;
  }
  amend([&](OfferLedger& ledger) { ledger.note_closed(compile.key); });
  const std::chrono::duration<double> took(status.report.cost.seconds);
  journal_.remark(fmt::format("{} was compiled by {} in {}", compile.output, helper,
                              format_duration(std::chrono::duration_cast<Duration>(took))));
  return Placement::Helped{.helper = helper, .result = *result, .cost = status.report.cost};
}

}  // namespace kernelfarm::pipeline
