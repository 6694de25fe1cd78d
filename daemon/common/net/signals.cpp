#include "kernelfarm/net/signals.hpp"

#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace kernelfarm::net {

/// Shared with every watch, so that either may outlive the other.
struct Signals::State {
  struct Watcher;

  std::mutex mutex;  ///< Also guards the watchers' fields.
  std::unordered_map<std::string, std::unordered_set<Watcher*>> watchers;
};

struct Signals::State::Watcher final : Watch {
  Watcher(std::shared_ptr<State> shared, std::vector<std::string> watched)
      : state(std::move(shared)), topics(std::move(watched)) {
    const std::scoped_lock lock(state->mutex);
    for (const std::string& topic : topics) {
      state->watchers[topic].insert(this);
    }
  }

  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  ~Watcher() override {
    const std::scoped_lock lock(state->mutex);
    for (const std::string& topic : topics) {
      const auto found = state->watchers.find(topic);
      if (found == state->watchers.end()) continue;
      found->second.erase(this);
      if (found->second.empty()) state->watchers.erase(found);
    }
  }

  void on_notified(std::function<void()> wake) override {
    {
      const std::scoped_lock lock(state->mutex);
      if (!notified) {
        waiter.swap(wake);
        return;
      }
    }
    wake();
  }

  std::shared_ptr<State> state;
  std::vector<std::string> topics;
  bool notified = false;
  std::function<void()> waiter;
};

Signals::Signals() : state_(std::make_shared<State>()) {}

Signals::~Signals() = default;

std::shared_ptr<Watch> Signals::watch(const std::vector<std::string>& topics) {
  return std::make_shared<State::Watcher>(state_, topics);
}

void Signals::notify(const std::string& topic) {
  std::vector<std::function<void()>> waiters;
  {
    const std::scoped_lock lock(state_->mutex);
    const auto found = state_->watchers.find(topic);
    if (found == state_->watchers.end()) return;
    for (State::Watcher* watcher : found->second) {
      watcher->notified = true;
      if (watcher->waiter) waiters.push_back(std::exchange(watcher->waiter, nullptr));
    }
    state_->watchers.erase(found);
  }
  for (const auto& wake : waiters) {
    wake();
  }
}

}  // namespace kernelfarm::net
