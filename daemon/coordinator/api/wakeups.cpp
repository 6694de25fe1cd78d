#include "wakeups.hpp"

#include <utility>
#include <vector>

namespace kernelfarm::api {
namespace {

std::string job_topic(protocol::JobId job) {
  return fmt::format("job/{}", job);
}

std::string invocation_topic(std::int64_t id) {
  return fmt::format("invocation/{}", id);
}

std::string compile_topic(const std::string& key) {
  return "compile/" + key;
}

std::string push_topic(std::int64_t push) {
  return fmt::format("push/{}", push);
}

std::string log_topic(protocol::JobId job) {
  return fmt::format("log/{}", job);
}

std::string offers_topic(protocol::JobId job) {
  return fmt::format("offers/{}", job);
}

std::string rollout_topic(std::int64_t rollout) {
  return fmt::format("rollout/{}", rollout);
}

std::string worker_topic(const std::string& worker) {
  return "worker/" + worker;
}

}  // namespace

Wakeups::Place::Place(Wakeups& wakeups, scheduler::Pool pool, scheduler::IdleWorker worker)
    : wakeups_(wakeups), pool_(std::move(pool)) {
  const std::scoped_lock lock(wakeups_.mutex_);
  member_ = wakeups_.idle_[pool_].join(std::move(worker));
}

Wakeups::Place::~Place() {
  {
    const std::scoped_lock lock(wakeups_.mutex_);
    const auto rotation = wakeups_.idle_.find(pool_);
    rotation->second.leave(member_);
    if (rotation->second.empty()) wakeups_.idle_.erase(rotation);
  }
  wakeups_.wake_one_in(pool_, scheduler::Supplies());
}

std::shared_ptr<net::Watch> Wakeups::watch_job(protocol::JobId job) {
  return signals_.watch({job_topic(job)});
}

std::shared_ptr<net::Watch> Wakeups::watch_log(protocol::JobId job) {
  return signals_.watch({job_topic(job), log_topic(job)});
}

std::shared_ptr<net::Watch> Wakeups::watch_compile(const std::string& key,
                                                   protocol::JobId claimant) {
  return signals_.watch({compile_topic(key), job_topic(claimant)});
}

void Wakeups::compile_ended(const std::string& key) {
  signals_.notify(compile_topic(key));
}

std::shared_ptr<net::Watch> Wakeups::watch_offers(protocol::JobId job) {
  return signals_.watch({job_topic(job), offers_topic(job)});
}

void Wakeups::offers_changed(protocol::JobId job) {
  signals_.notify(offers_topic(job));
  changes.note({Subject::workers});
}

std::shared_ptr<net::Watch> Wakeups::watch_push(std::int64_t push) {
  return signals_.watch({push_topic(push)});
}

std::shared_ptr<net::Watch> Wakeups::watch_worker(const std::string& worker) {
  return signals_.watch({worker_topic(worker)});
}

std::shared_ptr<net::Watch> Wakeups::watch_rollout(std::int64_t rollout) {
  return signals_.watch({rollout_topic(rollout)});
}

void Wakeups::rollout_changed(std::int64_t rollout) {
  signals_.notify(rollout_topic(rollout));
  changes.note({Subject::rollouts, Subject::sdks});
}

void Wakeups::job_changed(protocol::JobId job) {
  signals_.notify(job_topic(job));
  changes.note({Subject::jobs, Subject::workers});
}

std::shared_ptr<net::Watch> Wakeups::watch_invocation(std::int64_t id) {
  return signals_.watch({invocation_topic(id)});
}

void Wakeups::invocation_changed(std::int64_t id) {
  signals_.notify(invocation_topic(id));
  changes.note({Subject::invocations});
}

void Wakeups::push_changed(std::int64_t push) {
  signals_.notify(push_topic(push));
  changes.note({Subject::sdks, Subject::rollouts});
}

void Wakeups::log_grew(protocol::JobId job) {
  signals_.notify(log_topic(job));
}

void Wakeups::wake_worker(const std::string& worker) {
  signals_.notify(worker_topic(worker));
}

void Wakeups::offer(const scheduler::Demand& demand,
                    const std::optional<scheduler::Supplies>& supplies) {
  std::vector<scheduler::Pool> pools;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [pool, rotation] : idle_) {
      if (scheduler::meets(pool, demand)) pools.push_back(pool);
    }
  }
  for (const scheduler::Pool& pool : pools) {
    wake_one_in(pool, supplies);
  }
}

void Wakeups::wake_one_in(const scheduler::Pool& pool,
                          const std::optional<scheduler::Supplies>& supplies) {
  std::unique_lock lock(mutex_);
  const auto found = idle_.find(pool);
  if (found == idle_.end()) return;
  scheduler::Rotation& rotation = found->second;
  const std::string worker = supplies ? rotation.call_best(*supplies) : rotation.call_next();
  lock.unlock();
  wake_worker(worker);
}

}  // namespace kernelfarm::api
