#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "kernelfarm/launcher/launch.hpp"
#include "kernelfarm/platform/local_socket.hpp"
#include "kernelfarm/protocol/json.hpp"

/// The conversation: a launcher says `hello`, and then answers one order at a time with `done` or
/// `failed`. A pack is a run of `data`, which ends in the same way.
namespace kernelfarm::launcher {

enum class Kind : std::uint8_t {
  hello,   ///< A `Hello`.
  data,    ///< Any bytes.
  done,    ///< The order's result, if it has one.
  failed,  ///< An `Error`.
  assign,  ///< An `Announcement`, and no answer.
  examine,
  run,
  pack_result,
  replay,
  pack_inputs,
  unpack_inputs,  ///< This and `examine` carry the `Surroundings`.
  finish,         ///< It has no answer.
};

/// On the wire: the kind, the payload's size in four bytes with the lowest first, and the payload.
struct Frame {
  Kind kind = Kind::failed;
  std::string payload;
};

struct Hello {
  std::string signature;
  Announcement command;
};
BOOST_DESCRIBE_STRUCT(Hello, (), (signature, command))

constexpr std::size_t max_payload_bytes = 4 * mebibyte;
constexpr std::uint64_t max_pack_bytes = 8 * gibibyte;

Result<> send(const platform::LocalSocket& socket, Kind kind, std::string_view payload = {});
Result<Frame> receive(const platform::LocalSocket& socket);

/// Sends `done` with the payload, or `failed`.
Result<> send_answer(const platform::LocalSocket& socket, const Result<std::string>& answer);
/// The reverse of `send_answer`.
Result<std::string> answer_in(Frame frame);

/// Sends what `produce` writes, and then how that went. Fails only if the socket does.
Result<> send_pack(const platform::LocalSocket& socket,
                   const std::function<Result<>(const ByteSink&)>& produce);
/// Hands a pack to `consume`, and skips what that leaves unread. Fails if either end does.
Result<> receive_pack(const std::function<Result<Frame>()>& next,
                      const std::function<Result<>(const ByteSource&)>& consume);

}  // namespace kernelfarm::launcher
