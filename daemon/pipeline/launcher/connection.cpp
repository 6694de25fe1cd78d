#include "connection.hpp"

#include <tuple>
#include <utility>

#include "kernelfarm/launcher/servant.hpp"

namespace kernelfarm::launcher {
namespace {

Error launcher_gone() {
  return fail(ErrorCode::cancelled, "the launcher is gone");
}

}  // namespace

Connection::Connection(platform::LocalSocket socket, const cache::Surroundings& surroundings,
                       const std::stop_token& stop)
    : socket_(std::move(socket)),
      surroundings_(&surroundings),
      on_stop_(stop, [this] { end(); }),
      listener_([this] { listen(); }) {}

Connection::~Connection() {
  if (greeted_) std::ignore = order(Kind::finish);
  end();
}

Result<> Connection::greet() {
  KF_LET(const Frame frame, next_frame());
  Result<Hello> hello = protocol::from_json<Hello>(frame.payload);
  if (frame.kind != Kind::hello || !hello || hello->signature != signature) {
    return fail(ErrorCode::incompatible, "the launcher is of another release")
        .with_hint("Restart the worker.");
  }
  announcement_ = std::move(hello->command);
  greeted_ = true;
  return {};
}

Result<> Connection::assign(const Announcement& command) {
  announcement_ = command;
  return order(Kind::assign, protocol::to_json(command));
}

Result<cache::Fingerprint> Connection::examine() {
  KF_TRY(order(Kind::examine, protocol::to_json(*surroundings_)));
  KF_LET(const auto text, answer());
  return protocol::from_json<cache::Fingerprint>(text);
}

Result<Ran> Connection::run() {
  KF_TRY(order(Kind::run));
  KF_LET(const auto text, answer());
  return protocol::from_json<Ran>(text);
}

Result<> Connection::pack_result(const ByteSink& sink) {
  return fetch(Kind::pack_result, sink);
}

Result<> Connection::replay(const ByteSource& result) {
  KF_TRY(order(Kind::replay));
  return deliver(result);
}

Result<> Connection::pack_inputs(const ByteSink& sink) {
  return fetch(Kind::pack_inputs, sink);
}

Result<> Connection::unpack_inputs(const ByteSource& inputs) {
  KF_TRY(order(Kind::unpack_inputs, protocol::to_json(*surroundings_)));
  return deliver(inputs);
}

void Connection::listen() {
  for (Result<Frame> frame = receive(socket_); frame; frame = receive(socket_)) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, ended(), [&] { return !unread_; })) break;
    unread_ = *std::move(frame);
    changed_.notify_all();
  }
  end();
}

void Connection::end() {
  ended_.request_stop();
  socket_.shut();
}

Result<> Connection::order(Kind kind, std::string_view payload) {
  if (!ended_.stop_requested() && send(socket_, kind, payload)) return {};
  end();
  return launcher_gone();
}

Result<Frame> Connection::next_frame() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, ended(), [&] { return unread_.has_value(); });
  std::optional<Frame> frame = std::exchange(unread_, std::nullopt);
  if (!frame) return launcher_gone();
  changed_.notify_all();
  return *std::move(frame);
}

Result<std::string> Connection::answer() {
  KF_LET(Frame frame, next_frame());
  if (frame.kind != Kind::done && frame.kind != Kind::failed) end();
  return answer_in(std::move(frame));
}

Result<> Connection::fetch(Kind kind, const ByteSink& sink) {
  KF_TRY(order(kind));
  return receive_pack([this] { return next_frame(); },
                      [&](const ByteSource& pack) { return pump(pack, sink); });
}

Result<> Connection::deliver(const ByteSource& pack) {
  if (!send_pack(socket_, [&](const ByteSink& sink) { return pump(pack, sink); })) end();
  KF_TRY(answer());
  return {};
}

}  // namespace kernelfarm::launcher
