#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "frames.hpp"

namespace kernelfarm::launcher {

/// One launcher, as the pipeline holds it.
class Connection final : public Launch {
 public:
  /// `surroundings` must outlive it. A stop ends it.
  Connection(platform::LocalSocket socket, const cache::Surroundings& surroundings,
             const std::stop_token& stop);
  ~Connection() override;

  /// Waits for the launcher's hello. One that is let go before this succeeds simply runs.
  Result<> greet();
  Result<> assign(const Announcement& command);

  [[nodiscard]] const Announcement& announcement() const override { return announcement_; }
  [[nodiscard]] std::stop_token ended() const override { return ended_.get_token(); }
  Result<cache::Fingerprint> examine() override;
  Result<Ran> run() override;
  Result<> pack_result(const ByteSink& sink) override;
  Result<> replay(const ByteSource& result) override;
  Result<> pack_inputs(const ByteSink& sink) override;
  Result<> unpack_inputs(const ByteSource& inputs) override;

 private:
  void listen();
  void end();
  Result<> order(Kind kind, std::string_view payload = {});
  Result<Frame> next_frame();
  Result<std::string> answer();
  Result<> fetch(Kind kind, const ByteSink& sink);
  Result<> deliver(const ByteSource& pack);

  platform::LocalSocket socket_;
  const cache::Surroundings* surroundings_;
  Announcement announcement_;
  bool greeted_ = false;

  std::stop_source ended_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Frame> unread_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::jthread listener_;  ///< Always reading, so that `ended` fires between calls too.
};

}  // namespace kernelfarm::launcher
