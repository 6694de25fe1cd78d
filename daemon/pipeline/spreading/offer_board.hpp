#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "kernelfarm/cache/shelf.hpp"
#include "kernelfarm/launcher/launch.hpp"
#include "kernelfarm/pipeline/farm_link.hpp"

#include "foreman/placement.hpp"
#include "journal/journal.hpp"
#include "offer_ledger.hpp"

namespace kernelfarm::pipeline {

/// One job's offers to its helpers. One thread follows them all. Thread-safe.
class OfferBoard {
 public:
  /// `farm` must have its packs and its helpers.
  OfferBoard(FarmLink farm, const cache::Shelf& shelf, Admission& admission, Journal& journal,
             Clock clock = system_now);
  /// Withdraws the offers that still stand.
  ~OfferBoard();

  /// False after a stop.
  bool wait_for_helpers(const std::stop_token& stop);
  bool has_offer(const std::string& key);

  /// Puts the inputs of an examined launch on the shelf. The offer holds none of the job's secrets.
  Result<protocol::CompileOffer> draft(launcher::Launch& launch, const Wanted& compile) const;
  /// An offer that cannot be made leaves its compile to this machine.
  void post(const protocol::CompileOffer& offer, const std::stop_token& stop);
  /// Waits for a seat or a helper's result, and so closes the offer. Offers `launch`, if given, as
  /// soon as there are helpers. After a stop it gives neither, and the offer stands.
  Placement settle(const Wanted& compile, launcher::Launch* launch, const std::stop_token& stop);
  /// Ends the offer, also on a helper.
  void retract(const std::string& key);
  /// Also tells the jobs that wait for the key that this one will not compile it.
  void forsake(const std::string& key);

  /// The same seat. For how long it is held tells what to expect of helpers.
  Admission::Seat timed(Admission::Seat seat);

 private:
  class Turn;

  void follow(const std::stop_token& stop);
  /// Changes the ledger, and ends the turns whose move is now another.
  void amend(const std::function<void(OfferLedger&)>& change);
  void offer(launcher::Launch& launch, const Wanted& compile, const std::stop_token& stop);
  void give_up_on(const std::string& key, const std::string& output, const Error& error);
  /// Whether the compile is now this machine's.
  bool bring_home(const Wanted& compile, const Turn& turn);
  std::optional<Placement::Helped> collect(const Wanted& compile,
                                           const protocol::OfferStatus& status,
                                           const std::stop_token& stop);

  FarmLink farm_;
  const cache::Shelf& shelf_;
  Admission& admission_;
  Journal& journal_;
  Clock clock_;

  std::mutex mutex_;
  std::condition_variable_any amended_;
  OfferLedger ledger_;
  std::list<Turn*> turns_;
  std::jthread follower_;
  std::jthread timer_;  ///< Lets a helper become late although nothing else happens.
};

}  // namespace kernelfarm::pipeline
