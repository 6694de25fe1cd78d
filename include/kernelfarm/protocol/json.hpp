#pragma once

#include <string>
#include <string_view>

#include "kernelfarm/base/result.hpp"

/// Messages to and from JSON. These exist for the types listed at the end of `json.cpp`; any other
/// module gets them for a described struct of its own from `json_codec.hpp`.
namespace kernelfarm::protocol {

enum class Layout { compact, indented };

/// Users get told of a misspelt field; programs of another release must be able to add one.
enum class UnknownFields { ignore, refuse };

/// An empty optional is null. Bytes that are not UTF-8 become U+FFFD.
template <class Message>
std::string to_json(const Message& message, Layout layout = Layout::compact);

/// A missing or null field keeps its default. Fails as `invalid_input`, naming the field.
template <class Message>
Result<Message> from_json(std::string_view text, UnknownFields unknown = UnknownFields::ignore);

/// The body of every refusal.
struct ErrorReply {
  Error error;
};
BOOST_DESCRIBE_STRUCT(ErrorReply, (), (error))

int http_status(ErrorCode code);

}  // namespace kernelfarm::protocol
