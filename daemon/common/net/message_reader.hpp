#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/net/http.hpp"

namespace kernelfarm::net {

/// The most that a head, or a chunk's head or trailer, may take.
constexpr std::size_t head_limit = 64 * kibibyte;

enum class MessageKind { request, response, response_to_head };

struct Head {
  std::string method;  ///< A request's.
  std::string target;  ///< A request's.
  int status = 0;      ///< A response's.
  Headers headers;
  std::optional<std::uint64_t> content_length;
  bool keep_alive = false;
};

/// As much of a message as has arrived.
struct Message {
  Head head;
  std::string body;  ///< Without its chunks' framing. The reader only appends, so empty it at will.
  bool has_head = false;
  bool is_whole = false;
};

/// Turns a connection's bytes, cut anywhere, into one message after another. It does no I/O.
class MessageReader {
 public:
  explicit MessageReader(MessageKind kind);
  ~MessageReader();

  /// Bytes beyond the message's end are kept for `next`. Fails as `invalid_input` or `too_large`.
  Result<> feed(std::string_view bytes);
  /// Tells of the connection's end, which completes a response that states no length.
  void finish();
  /// Moves on to the following message.
  Result<> next();

  Message& message() { return message_; }
  /// Whether nothing of the present message has arrived.
  [[nodiscard]] bool is_untouched() const { return head_size_ == 0 && unparsed_.empty(); }
  /// How many bytes are held.
  [[nodiscard]] std::size_t backlog() const { return unparsed_.size() + message_.body.size(); }

  class Parser;

 private:
  MessageKind kind_;
  Message message_;
  std::unique_ptr<Parser> parser_;
  std::string unparsed_;
  std::size_t head_size_ = 0;
};

/// "Not Found" for 404.
std::string_view reason_phrase(int status);

}  // namespace kernelfarm::net
