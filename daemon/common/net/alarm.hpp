#pragma once

#include <boost/asio/post.hpp>

#include <memory>
#include <mutex>
#include <utility>

#include "stream.hpp"

namespace kernelfarm::net {

/// Wakes a parked request from any thread. A watch may outlive the request and even the server, so
/// a ring after `disarm` touches neither.
class Alarm : public std::enable_shared_from_this<Alarm> {
 public:
  Alarm(Stream& stream, asio::any_io_executor io) : stream_(stream), io_(std::move(io)) {}

  void ring() {
    const std::scoped_lock lock(mutex_);
    if (!io_) return;
    asio::post(io_, [self = shared_from_this()] {
      self->has_rung_ = true;
      if (self->io_) self->stream_.interrupt();
    });
  }

  /// For the I/O thread alone, as is `has_rung`.
  void disarm() {
    const std::scoped_lock lock(mutex_);
    io_ = nullptr;
  }

  [[nodiscard]] bool has_rung() const { return has_rung_; }

 private:
  Stream& stream_;
  std::mutex mutex_;
  asio::any_io_executor io_;
  bool has_rung_ = false;
};

}  // namespace kernelfarm::net
