#include "spreader.hpp"

#include <string>
#include <utility>

#include "planned_compiles.hpp"
#include "stops.hpp"

namespace kernelfarm::pipeline {

Spreader::Sharing::Sharing(const Machine& machine, const cache::Shelf& shelf, FarmLink farm,
                           const Stage& stage, Journal& journal)
    : board(farm, shelf, *machine.admission, journal),
      early(board, compile_beside(stage, machine)) {}

Spreader::Spreader(const protocol::Plan& plan, const Machine& machine, FarmLink farm,
                   const Stage& stage, Journal& journal)
    : plan_(plan), machine_(machine), stage_(stage), line_(plan.past_compiles) {
  if (farm.helpers != nullptr && farm.packs != nullptr && machine.shelf) {
    sharing_.emplace(machine, *machine.shelf, farm, stage, journal);
  }
}

std::shared_ptr<const void> Spreader::attend(const launcher::Launch& launch) {
  const launcher::Announcement& command = launch.announcement();
  if (!sharing_ || !command.is_gpu_compile) return nullptr;
  EarlyCompiles& early = sharing_->early;
  early.note_reached(command);
  return {&command, [&early](const launcher::Announcement* over) { early.drop(*over); }};
}

Placement Spreader::place(launcher::Launch& launch, const Wanted& compile) {
  const std::stop_token ended = launch.ended();
  if (!sharing_) {
    Admission::Seat seat = free_seat(compile, ended);
    return {.seat = seat ? std::move(seat) : machine_.admission->take(compile.need, ended)};
  }
  first_miss_.request_stop();
  OfferBoard& board = sharing_->board;
  if (auto helped = sharing_->early.hand_over(compile, ended)) return {.helped = std::move(helped)};
  if (!board.has_offer(compile.key)) {
    if (Admission::Seat seat = free_seat(compile, ended))
      return {.seat = board.timed(std::move(seat))};
  }
  Placement placement = board.settle(compile, &launch, ended);
  board.retract(compile.key);
  return placement;
}

void Spreader::look_ahead(const Recipe& recipe, Triage triage) {
  if (!sharing_) return;
  scout_ = std::jthread([this, &sharing = *sharing_, recipe,
                         triage = std::move(triage)](const std::stop_token& stop) {
    const EitherStop missed(stop, first_miss_.get_token());
    wait_for_stop(missed.token());
    if (!sharing.board.wait_for_helpers(stop)) return;
    const std::string commands = commands_of(plan_.track.targets, stage_, recipe, stop);
    const LookAhead ahead{stage_, sharing.board, sharing.early, triage};
    ahead.run(planned_compiles(commands, setting_of(stage_, recipe), plan_.past_compiles), stop);
  });
}

Admission::Seat Spreader::free_seat(const Wanted& compile, const std::stop_token& stop) {
  Admission::Seat seat;
  line_.start_in_turn(
      compile.output, compile.need.expected,
      [&] { seat = machine_.admission->try_take(compile.need); }, stop);
  return seat;
}

}  // namespace kernelfarm::pipeline
