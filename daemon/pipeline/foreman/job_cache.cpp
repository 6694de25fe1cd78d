#include "job_cache.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "kernelfarm/cache/pack.hpp"

namespace kernelfarm::pipeline {
namespace {

constexpr Duration patience_for_uploads = std::chrono::seconds(30);

}  // namespace

JobCache::JobCache(const protocol::Plan& plan, protocol::CacheScopes scopes,
                   const cache::Shelf& shelf, FarmLink farm, Journal& journal)
    : plan_(plan),
      scopes_(std::move(scopes)),
      shelf_(shelf),
      journal_(journal),
      shared_(farm, shelf, journal) {}

Finding JobCache::look_up(const protocol::CacheQuery& query, const std::stop_token& stop) {
  Finding here = look_here(query.key);
  if (here.hit || plan_.request.no_cache) return here;
  Finding in_farm = look_in_farm(query, stop);
  if (!in_farm.obstacle) in_farm.obstacle = std::move(here.obstacle);
  return in_farm;
}

Finding JobCache::look_here(const std::string& key) {
  std::optional<protocol::CacheEntry> entry;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto made = made_.find(key); made != made_.end()) entry = made->second;
  }
  const bool is_ours = entry.has_value();
  if (!entry && !plan_.request.no_cache) entry = shelf_.find(scopes_.reads, key);
  if (!entry) return {};

  Result<ByteSource> pack = shelf_.read(entry->result);
  if (pack) return {.hit = Finding::Hit{*std::move(entry), *std::move(pack), is_ours}};
  shelf_.forget(scopes_.reads, key);
  if (pack.failed_with(ErrorCode::not_found)) return {};
  return {.obstacle = "its result on this worker was damaged"};
}

Finding JobCache::look_in_farm(const protocol::CacheQuery& query, const std::stop_token& stop) {
  protocol::CacheAnswer answer = shared_.ask(query, stop);
  if (!answer.hit) return {.compiling_in = answer.compiling_in, .nearest = answer.nearest};

  Result<ByteSource> pack = shared_.read(answer.hit->result, stop);
  if (pack) {
    // The answer names no scope, and may be a patch's, so the least trusted one gets it.
    shelve(scopes_.reads.back(), *answer.hit);
    return {.hit = Finding::Hit{*std::move(answer.hit), *std::move(pack)}};
  }
  if (pack.failed_with(ErrorCode::corrupt) || pack.failed_with(ErrorCode::not_found)) {
    shared_.dispute(*answer.hit);
    return {.obstacle = "its result on the coordinator was damaged"};
  }
  return {.obstacle = "its result did not arrive from the coordinator"};
}

std::string JobCache::explain(const Finding& miss, const std::string& output,
                              const cache::Fingerprint& compile,
                              const cache::Surroundings& surroundings,
                              const std::stop_token& stop) {
  if (plan_.request.no_cache) return "the job asked for --no-cache";
  if (miss.obstacle) return *miss.obstacle;
  const std::optional<protocol::CacheEntry> nearest =
      miss.nearest ? miss.nearest : shelf_.latest(scopes_.reads, plan_.track.id, output);
  if (!nearest) return "it was never compiled, or has been evicted";
  if (nearest->key == compile.key) return "its result is no longer stored";

  const auto what_changed = [&]() -> Result<std::string> {
    KF_LET(const auto pack, shared_.read(nearest->result, stop));
    KF_LET(const auto before, cache::ingredients_in(pack));
    return cache::explain_miss(before, compile.ingredients, surroundings);
  };
  return what_changed().value_or("it differs from its last compile, whose record is gone");
}

protocol::CompileCost JobCache::expected_cost(const std::string& output) const {
  const auto past = std::ranges::find(plan_.past_compiles, output, &protocol::PastCompile::output);
  if (past != plan_.past_compiles.end()) return past->cost;
  const auto latest = shelf_.latest(scopes_.reads, plan_.track.id, output);
  return latest ? latest->cost : protocol::CompileCost{};
}

void JobCache::store(const protocol::CacheEntry& entry, bool from_helper) {
  {
    const std::scoped_lock lock(mutex_);
    made_[entry.key] = entry;
  }
  if (!scopes_.writes) return;
  shelve(*scopes_.writes, entry);
  shared_.store(entry, from_helper);
}

void JobCache::discard(const protocol::CacheEntry& entry) {
  shelf_.forget(scopes_.reads, entry.key);
  shared_.dispute(entry);
}

void JobCache::close(const std::stop_token& stop) {
  shared_.close(patience_for_uploads, stop);
  shelf_.evict();
}

void JobCache::shelve(const std::string& scope, const protocol::CacheEntry& entry) {
  const Result<> recorded = shelf_.record(scope, plan_.track.id, entry);
  if (recorded) return;
  journal_.remark(
      fmt::format("Not kept on this worker: {}: {}", entry.output, recorded.error().message));
}

}  // namespace kernelfarm::pipeline
