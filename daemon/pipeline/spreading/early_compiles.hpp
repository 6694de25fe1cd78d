#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "offer_board.hpp"

namespace kernelfarm::pipeline {

/// The compiles that are under way before ninja has asked for them. Thread-safe.
class EarlyCompiles {
 public:
  /// Does an offer on this machine, away from the build's folders, on a seat that is held for it.
  using CompileHere = std::function<std::optional<Placement::Helped>(const protocol::CompileOffer&,
                                                                     const std::stop_token&)>;

  /// With an empty `compile_here`, only helpers do them.
  EarlyCompiles(OfferBoard& board, CompileHere compile_here);
  ~EarlyCompiles();

  void note_reached(const launcher::Announcement& command);
  [[nodiscard]] bool was_reached(const launcher::Announcement& command) const;
  [[nodiscard]] std::size_t reached_count() const;

  /// Offers the compile and queues it for a seat, unless ninja has reached it by now.
  void start(const protocol::CompileOffer& offer, const Wanted& compile);

  /// Hands an early compile over to the launch that ninja has now started. One that this machine is
  /// running is waited for, and its result given. Otherwise its offer stands, if the keys agree.
  std::optional<Placement::Helped> hand_over(const Wanted& compile, const std::stop_token& stop);
  /// Ends what was begun for a command that turned out not to need it.
  void drop(const launcher::Announcement& command);

 private:
  /// A folder, and then the arguments.
  using CommandId = std::vector<std::string>;
  struct Early {
    CommandId command;
    std::string key;
    std::stop_source handed_over;
    std::optional<Placement::Helped> result;
    std::jthread thread;
  };

  static CommandId id_of(const std::string& folder, const std::vector<std::string>& arguments);
  void pursue(Early& early, const protocol::CompileOffer& offer, const Wanted& compile,
              const std::stop_token& stop);
  std::unique_ptr<Early> remove(const std::function<bool(const std::string&, const Early&)>& is_it);
  void abandon(std::unique_ptr<Early> early);

  OfferBoard& board_;
  CompileHere compile_here_;
  mutable std::mutex mutex_;
  std::set<CommandId> reached_;
  std::map<std::string, std::unique_ptr<Early>> by_output_;
};

}  // namespace kernelfarm::pipeline
