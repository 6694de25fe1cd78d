#include "kernelfarm/launcher/server.hpp"

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "connection.hpp"

namespace kernelfarm::launcher {
namespace {

/// Any more wait until one ends.
constexpr std::size_t most_launchers = 512;
/// After a failure, such as a shortage of descriptors.
constexpr std::chrono::milliseconds pause_in_accepting(50);

class Server {
 public:
  Server(platform::LocalListener listener, cache::Surroundings surroundings,
         std::function<void(Launch&)> conduct)
      : listener_(std::move(listener)),
        surroundings_(std::move(surroundings)),
        conduct_(std::move(conduct)),
        acceptor_([this](const std::stop_token& stop) { accept_until(stop); }) {}

 private:
  struct Attendant {
    bool done = false;
    std::jthread thread;
  };

  void accept_until(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { listener_.shut(); });
    std::list<Attendant> attendants;
    while (wait_for_room(attendants, stop)) {
      Result<platform::LocalSocket> socket = listener_.accept();
      if (!socket) {
        std::unique_lock lock(mutex_);
        one_ended_.wait_for(lock, stop, pause_in_accepting, [] { return false; });
        continue;
      }
      Attendant& attendant = attendants.emplace_back();
      attendant.thread =
          std::jthread([this, &attendant, stop, accepted = *std::move(socket)]() mutable {
            attend(std::move(accepted), stop);
            const std::scoped_lock lock(mutex_);
            attendant.done = true;
            one_ended_.notify_all();
          });
    }
  }

  /// False after a stop.
  bool wait_for_room(std::list<Attendant>& attendants, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    one_ended_.wait(lock, stop, [&] {
      attendants.remove_if([](const Attendant& attendant) { return attendant.done; });
      return attendants.size() < most_launchers;
    });
    return !stop.stop_requested();
  }

  void attend(platform::LocalSocket socket, const std::stop_token& stop) const {
    Connection connection(std::move(socket), surroundings_, stop);
    if (connection.greet() && !connection.announcement().arguments.empty()) conduct_(connection);
  }

  platform::LocalListener listener_;
  cache::Surroundings surroundings_;
  std::function<void(Launch&)> conduct_;
  std::mutex mutex_;
  std::condition_variable_any one_ended_;
  std::jthread acceptor_;
};

}  // namespace

std::shared_ptr<void> serve(platform::LocalListener listener, cache::Surroundings surroundings,
                            std::function<void(Launch&)> conduct) {
  return std::make_shared<Server>(std::move(listener), std::move(surroundings), std::move(conduct));
}

Result<> assign(platform::LocalSocket launcher, const cache::Surroundings& surroundings,
                const Announcement& command, const std::function<Result<>(Launch&)>& use,
                const std::stop_token& stop) {
  if (command.arguments.empty()) return fail(ErrorCode::invalid_input, "the command is empty");
  Connection connection(std::move(launcher), surroundings, stop);
  KF_TRY(connection.greet());
  KF_TRY(connection.assign(command));
  return use(connection);
}

}  // namespace kernelfarm::launcher
