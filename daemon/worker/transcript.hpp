#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/protocol/invocation.hpp"

namespace kernelfarm::worker {

/// Holds a script's output and ending until they are reported, so that the script never waits for
/// the network. Thread-safe.
class Transcript {
 public:
  /// Drops what is past the stream's limit, and says so in the stream.
  void append(platform::Stream stream, std::string_view bytes);
  void end(protocol::RunState state, std::optional<std::int64_t> exit_code = {});
  /// Waits for news, and gives nothing after a stop. No piece splits a character.
  std::optional<protocol::RunReport> next_piece(const std::stop_token& stop);

 private:
  struct Backlog {
    std::string unsent;
    std::size_t written = 0;

    [[nodiscard]] std::size_t ready(bool has_ended) const;
    std::string take(bool has_ended);
  };

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Backlog output_;
  Backlog errors_;
  protocol::RunState state_ = protocol::RunState::running;
  std::optional<std::int64_t> exit_code_;
  std::int64_t pieces_ = 0;
};

}  // namespace kernelfarm::worker
