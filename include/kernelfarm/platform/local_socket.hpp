#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "kernelfarm/platform/file.hpp"

/// Connections between one account's processes on one machine: Unix sockets, or on Windows named
/// pipes. An address is a path of any length with a short last part. No child inherits one.
namespace kernelfarm::platform {

/// One thread may read while another writes.
class LocalSocket {
 public:
  static Result<LocalSocket> connect(const fs::path& address);

  /// Waits for bytes and gives their number, which is 0 only at the end.
  Result<std::size_t> read(std::span<char> buffer) const;
  Result<> write(std::string_view bytes) const;
  /// Ends every wait, now and later, from any thread. What was written still arrives.
  void shut() const;

 private:
  friend class LocalListener;
  struct State;
  explicit LocalSocket(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

class LocalListener {
 public:
  /// The address's folder must exist. What a dead listener left there is replaced.
  static Result<LocalListener> open(const fs::path& address);

  /// Waits for the next connection, for one thread at a time.
  Result<LocalSocket> accept() const;
  /// Makes `accept` fail, now and later, from any thread.
  void shut() const;

 private:
  struct State;
  explicit LocalListener(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace kernelfarm::platform
