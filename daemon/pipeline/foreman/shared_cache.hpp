#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "kernelfarm/base/time.hpp"
#include "kernelfarm/cache/shelf.hpp"
#include "kernelfarm/pipeline/farm_link.hpp"

#include "journal/journal.hpp"

namespace kernelfarm::pipeline {

/// The coordinator's cache as one job uses it. No fault of it fails or holds up the build: a
/// question then has an empty answer, and all that is sent goes in the background. Thread-safe.
class SharedCache {
 public:
  using KeyTest = std::function<bool(const std::string&)>;

  /// Packs pass through the shelf.
  SharedCache(FarmLink farm, cache::Shelf shelf, Journal& journal);

  /// After a miss, other jobs wait for the key until it is stored or given up.
  protocol::CacheAnswer ask(const protocol::CacheQuery& query, const std::stop_token& stop);
  /// Reads a pack from the shelf, where it is brought first if need be.
  Result<ByteSource> read(const protocol::Pack& pack, const std::stop_token& stop);

  /// Its pack is on the shelf. The coordinator has a helper's already.
  void store(const protocol::CacheEntry& entry, bool from_helper);
  void dispute(const protocol::CacheEntry& entry);
  /// Does nothing unless other jobs wait for the key.
  void give_up(const std::string& key);
  void give_up_unless(const KeyTest& is_kept);

  /// Gives up every key, and waits at most `patience` for what is being sent.
  void close(Duration patience, const std::stop_token& stop);

 private:
  using Errand = std::function<Result<>(const std::stop_token&)>;

  void post(Errand errand);
  void run_errands(const std::stop_token& stop);
  void note_trouble(const Error& error);
  /// Whether the coordinator has lately been out of reach. The caller holds the lock.
  [[nodiscard]] bool is_away() const;

  FarmLink farm_;
  cache::Shelf shelf_;
  Journal& journal_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, protocol::CacheAnswer> claims_;  ///< By key, the miss that gave each.
  std::deque<Errand> errands_;                           ///< The first is being run.
  std::optional<Stopwatch> since_unreachable_;
  bool has_complained_ = false;
  std::jthread runner_;
};

}  // namespace kernelfarm::pipeline
