#include "early_compiles.hpp"

#include <algorithm>
#include <utility>

#include "stops.hpp"

namespace kernelfarm::pipeline {

EarlyCompiles::EarlyCompiles(OfferBoard& board, CompileHere compile_here)
    : board_(board), compile_here_(std::move(compile_here)) {}

EarlyCompiles::~EarlyCompiles() {
  // All at once, or the seat of one that ends would start the next.
  for (const auto& entry : by_output_) {
    entry.second->thread.request_stop();
  }
}

void EarlyCompiles::note_reached(const launcher::Announcement& command) {
  const std::scoped_lock lock(mutex_);
  reached_.insert(id_of(command.folder, command.arguments));
}

bool EarlyCompiles::was_reached(const launcher::Announcement& command) const {
  const std::scoped_lock lock(mutex_);
  return reached_.contains(id_of(command.folder, command.arguments));
}

std::size_t EarlyCompiles::reached_count() const {
  const std::scoped_lock lock(mutex_);
  return reached_.size();
}

void EarlyCompiles::start(const protocol::CompileOffer& offer, const Wanted& compile) {
  CommandId command = id_of(offer.folder, offer.arguments);
  const std::scoped_lock lock(mutex_);
  if (reached_.contains(command) || by_output_.contains(compile.output)) return;
  Early& early = *(by_output_[compile.output] = std::make_unique<Early>());
  early.command = std::move(command);
  early.key = compile.key;
  early.thread = std::jthread([this, &early, offer, compile](const std::stop_token& stop) {
    pursue(early, offer, compile, stop);
  });
}

std::optional<Placement::Helped> EarlyCompiles::hand_over(const Wanted& compile,
                                                          const std::stop_token& stop) {
  std::unique_ptr<Early> early =
      remove([&](const std::string& output, const Early&) { return output == compile.output; });
  if (!early) return std::nullopt;
  if (early->key != compile.key) {
    abandon(std::move(early));
    return std::nullopt;
  }
  const std::stop_callback on_stop(
      stop, [thread = early->thread.get_stop_source()]() mutable { thread.request_stop(); });
  early->handed_over.request_stop();
  early->thread.join();
  return std::move(early->result);
}

void EarlyCompiles::drop(const launcher::Announcement& command) {
  const CommandId id = id_of(command.folder, command.arguments);
  auto early = remove([&](const std::string&, const Early& each) { return each.command == id; });
  if (early) abandon(std::move(early));
}

EarlyCompiles::CommandId EarlyCompiles::id_of(const std::string& folder,
                                              const std::vector<std::string>& arguments) {
  CommandId id{fs::path(folder).generic_string()};
  id.insert(id.end(), arguments.begin(), arguments.end());
  return id;
}

void EarlyCompiles::pursue(Early& early, const protocol::CompileOffer& offer, const Wanted& compile,
                           const std::stop_token& stop) {
  board_.post(offer, stop);
  if (!compile_here_) return;
  const EitherStop waiting_ends(stop, early.handed_over.get_token());
  Placement placement = board_.settle(compile, nullptr, waiting_ends.token());
  early.result = placement.seat ? compile_here_(offer, stop) : std::move(placement.helped);
}

std::unique_ptr<EarlyCompiles::Early> EarlyCompiles::remove(
    const std::function<bool(const std::string&, const Early&)>& is_it) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      by_output_, [&](const auto& entry) { return is_it(entry.first, *entry.second); });
  if (found == by_output_.end()) return nullptr;
  return std::move(by_output_.extract(found).mapped());
}

void EarlyCompiles::abandon(std::unique_ptr<Early> early) {
  early->thread = {};
  board_.forsake(early->key);
}

}  // namespace kernelfarm::pipeline
