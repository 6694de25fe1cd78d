#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kernelfarm/net/server.hpp"
#include "kernelfarm/protocol/worker.hpp"

namespace kernelfarm::worker {

/// The coordinator's half of the protocol for one worker and one attempt, on a real socket.
class ScriptedCoordinator {
 public:
  static constexpr protocol::AttemptId attempt{.job_id = 7, .number = 1};
  static constexpr std::string_view enrolment_token = "enrol-me";

  struct State {
    std::optional<protocol::Plan> plan;  ///< Assigned until the worker holds it.
    bool down = false;
    bool cancelled = false;
    bool stale = false;
    int log_replies_to_lose = 0;

    std::string credential_sha256;
    int enrolments = 0;
    std::optional<protocol::PresentState> present;
    std::string log;
    std::map<std::string, std::string> artifacts;  ///< By digest.
    std::optional<protocol::Outcome> outcome;
  };

  ScriptedCoordinator();

  [[nodiscard]] std::string url() const { return server_->url(); }
  [[nodiscard]] State state() const;
  void change(const std::function<void(State&)>& edit);

 private:
  net::Reply answer(const net::Request& request, const std::string& body);
  net::Reply wanted_state(bool may_wait);
  net::Reply store(const net::Request& request, const std::string& body);

  mutable std::mutex mutex_;
  State state_;
  net::Signals signals_;
  std::unique_ptr<net::Server> server_;
};

}  // namespace kernelfarm::worker
