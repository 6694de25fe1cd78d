#include "shared_cache.hpp"

#include <chrono>
#include <utility>

namespace kernelfarm::pipeline {
namespace {

/// For how long a coordinator that was out of reach is not asked again.
constexpr Duration coordinators_rest = std::chrono::seconds(30);

}  // namespace

SharedCache::SharedCache(FarmLink farm, cache::Shelf shelf, Journal& journal)
    : farm_(farm.cache != nullptr && farm.packs != nullptr ? farm : FarmLink{}),
      shelf_(std::move(shelf)),
      journal_(journal),
      runner_([this](const std::stop_token& stop) { run_errands(stop); }) {}

protocol::CacheAnswer SharedCache::ask(const protocol::CacheQuery& query,
                                       const std::stop_token& stop) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto claim = claims_.find(query.key); claim != claims_.end()) return claim->second;
    if (farm_.cache == nullptr || is_away()) return {};
  }
  Result<protocol::CacheAnswer> answer = farm_.cache->look_up(query, stop);
  if (!answer) {
    if (!stop.stop_requested()) note_trouble(answer.error());
    return {};
  }
  const std::scoped_lock lock(mutex_);
  if (!answer->hit && !answer->compiling_in) claims_[query.key] = *answer;
  return *std::move(answer);
}

Result<ByteSource> SharedCache::read(const protocol::Pack& pack, const std::stop_token& stop) {
  Result<ByteSource> shelved = shelf_.read(pack);
  if (shelved || farm_.packs == nullptr) return shelved;
  const Result<protocol::Pack> fetched =
      shelf_.add([&](const ByteSink& sink) { return farm_.packs->fetch(pack, sink, stop); });
  if (fetched.failed_with(ErrorCode::unreachable) || fetched.failed_with(ErrorCode::timed_out)) {
    note_trouble(fetched.error());
  }
  KF_TRY(fetched);
  return shelf_.read(pack);
}

void SharedCache::store(const protocol::CacheEntry& entry, bool from_helper) {
  {
    const std::scoped_lock lock(mutex_);
    claims_.erase(entry.key);
  }
  const auto upload = [this, entry, from_helper](const std::stop_token& stop) -> Result<> {
    if (!from_helper) {
      KF_LET(auto bytes, shelf_.read(entry.result));
      KF_TRY(farm_.packs->send(entry.result, std::move(bytes), stop));
    }
    return farm_.cache->record(entry, stop);
  };
  post([this, upload, key = entry.key](const std::stop_token& stop) -> Result<> {
    Result<> stored = upload(stop);
    if (!stored) KF_TRY(farm_.cache->give_up(key, stop));
    return stored;
  });
}

void SharedCache::dispute(const protocol::CacheEntry& entry) {
  post([this, entry](const std::stop_token& stop) { return farm_.cache->dispute(entry, stop); });
}

void SharedCache::give_up(const std::string& key) {
  {
    const std::scoped_lock lock(mutex_);
    if (claims_.erase(key) == 0) return;
  }
  post([this, key](const std::stop_token& stop) { return farm_.cache->give_up(key, stop); });
}

void SharedCache::give_up_unless(const KeyTest& is_kept) {
  std::unique_lock lock(mutex_);
  const auto claims = claims_;
  lock.unlock();
  for (const auto& claim : claims) {
    if (!is_kept(claim.first)) give_up(claim.first);
  }
}

void SharedCache::close(Duration patience, const std::stop_token& stop) {
  give_up_unless([](const std::string& /*key*/) { return false; });

  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, patience, [this] { return errands_.empty() || is_away(); });
  lock.unlock();
  runner_.request_stop();
  if (runner_.joinable()) runner_.join();
}

void SharedCache::post(Errand errand) {
  if (farm_.cache == nullptr) return;
  const std::scoped_lock lock(mutex_);
  errands_.push_back(std::move(errand));
  changed_.notify_all();
}

void SharedCache::run_errands(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !errands_.empty(); })) {
    const Errand errand = errands_.front();
    lock.unlock();
    const Result<> done = errand(stop);
    if (stop.stop_requested()) return;
    if (!done) note_trouble(done.error());
    lock.lock();
    if (done) since_unreachable_.reset();
    errands_.pop_front();
    changed_.notify_all();
  }
}

void SharedCache::note_trouble(const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (error.code == ErrorCode::unreachable || error.code == ErrorCode::timed_out) {
    since_unreachable_.emplace();
  }
  if (std::exchange(has_complained_, true)) return;
  journal_.remark(fmt::format("Going on without the farm's cache: {:.300}", error.message));
}

bool SharedCache::is_away() const {
  return since_unreachable_ && since_unreachable_->elapsed() < coordinators_rest;
}

}  // namespace kernelfarm::pipeline
