#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "kernelfarm/cache/fingerprint.hpp"
#include "kernelfarm/launcher/launch.hpp"

#include "shared_cache.hpp"

namespace kernelfarm::pipeline {

/// What the cache has for a key.
struct Finding {
  struct Hit {
    protocol::CacheEntry entry;
    ByteSource pack;       ///< Checked against its digest.
    bool is_ours = false;  ///< Whether this job made it.
  };
  std::optional<Hit> hit;
  std::optional<protocol::JobId> compiling_in;
  std::optional<protocol::CacheEntry> nearest;  ///< The farm's, after a miss.
  std::optional<std::string> obstacle;          ///< Why a result that exists cannot be had.
};

/// This machine's shelf and the farm's cache as one, in the scopes that are a job's. Thread-safe.
class JobCache {
 public:
  JobCache(const protocol::Plan& plan, protocol::CacheScopes scopes, const cache::Shelf& shelf,
           FarmLink farm, Journal& journal);

  /// Looks at what the job has made, on the shelf, and in the farm. A miss must be followed by
  /// `store` or `give_up`.
  Finding look_up(const protocol::CacheQuery& query, const std::stop_token& stop);
  /// Why the compile was not found, in words that complete "Cache miss for OUTPUT: …".
  std::string explain(const Finding& miss, const std::string& output,
                      const cache::Fingerprint& compile, const cache::Surroundings& surroundings,
                      const std::stop_token& stop);
  /// What the output last took to compile. Zero if that is not known.
  [[nodiscard]] protocol::CompileCost expected_cost(const std::string& output) const;

  [[nodiscard]] const cache::Shelf& shelf() const { return shelf_; }
  /// Its pack is on the shelf.
  void store(const protocol::CacheEntry& entry, bool from_helper);
  void give_up(const std::string& key) { shared_.give_up(key); }
  void give_up_unless(const SharedCache::KeyTest& is_kept) { shared_.give_up_unless(is_kept); }
  /// For a hit that was damaged or wrong.
  void discard(const protocol::CacheEntry& entry);

  /// Waits briefly for uploads, and trims the shelf.
  void close(const std::stop_token& stop);

 private:
  Finding look_here(const std::string& key);
  Finding look_in_farm(const protocol::CacheQuery& query, const std::stop_token& stop);
  void shelve(const std::string& scope, const protocol::CacheEntry& entry);

  const protocol::Plan& plan_;
  protocol::CacheScopes scopes_;
  const cache::Shelf& shelf_;
  Journal& journal_;
  SharedCache shared_;

  std::mutex mutex_;
  std::map<std::string, protocol::CacheEntry> made_;  ///< By key.
};

}  // namespace kernelfarm::pipeline
