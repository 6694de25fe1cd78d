#include "relay.hpp"

#include <optional>
#include <string_view>

#include "farm.hpp"

namespace kernelfarm::api {

void Relay::send(const std::string& hint) {
  if (!store_.is_shared()) return;
  store_.notify(hint);
  const std::scoped_lock lock(mutex_);
  unposted_.insert(hint);
}

Result<std::vector<std::string>> Relay::exchange() {
  KF_TRY(post());
  KF_LET(store::PostedHints posted, store_.posted_hints(id_, marks_));
  marks_ = std::move(posted.marks);
  return std::move(posted.hints);
}

Result<> Relay::post() {
  std::unique_lock lock(mutex_);
  std::set<std::string> hints = std::exchange(unposted_, {});
  lock.unlock();
  if (hints.empty()) return {};
  Result<> posted = store_.post_hints(id_, std::vector<std::string>(hints.begin(), hints.end()));
  lock.lock();
  if (!posted) unposted_.merge(hints);
  return posted;
}

void Api::listen_for_hints(const std::stop_token& stop) {
  Wakeups& wakeups = farm_->wakeups;
  farm_->store.listen(
      [&wakeups](std::optional<std::string_view> hint) {
        if (hint) {
          wakeups.hear(std::string(*hint));
        } else {
          wakeups.wake_everything();
        }
      },
      stop);
}

Result<> Api::exchange_hints() {
  KF_LET(const auto hints, farm_->relay.exchange());
  for (const std::string& hint : hints) {
    farm_->wakeups.hear(hint);
  }
  return {};
}

}  // namespace kernelfarm::api
