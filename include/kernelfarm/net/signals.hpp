#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace kernelfarm::net {

/// Interest in some topics, from its making to its end. Make it before looking at the state that it
/// guards, and no change can fall between the look and the wait.
class Watch {
 public:
  virtual ~Watch() = default;
  /// Calls `wake` once, on any thread: at the next notification, or now if there has been one.
  virtual void on_notified(std::function<void()> wake) = 0;
};

/// Wakes the requests that wait for a change. Only a hint: it carries no state. Thread-safe.
class Signals {
 public:
  Signals();
  ~Signals();
  std::shared_ptr<Watch> watch(const std::vector<std::string>& topics);
  void notify(const std::string& topic);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kernelfarm::net
