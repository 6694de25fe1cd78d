// The only file that sees Beast. Its parser alone costs a fraction of its streams to compile.
#include "message_reader.hpp"

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/status.hpp>

#include <utility>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::net {

/// Hides whether Beast parses requests or responses, which for it are two types.
class MessageReader::Parser {
 public:
  virtual ~Parser() = default;
  /// Gives the number of bytes used, which is 0 if more are needed.
  virtual Result<std::size_t> parse(std::string_view bytes) = 0;
  virtual void parse_end() = 0;
};

namespace {

namespace beast = boost::beast;

Error head_too_large() {
  return fail(ErrorCode::too_large, "the HTTP headers are larger than {}", format_size(head_limit));
}

template <bool IsRequest>
class BeastParser final : public MessageReader::Parser, beast::http::basic_parser<IsRequest> {
 public:
  BeastParser(Message& message, bool has_no_body) : message_(message) {
    this->header_limit(head_limit);
    this->body_limit(boost::none);
    this->skip(has_no_body);
  }

  Result<std::size_t> parse(std::string_view bytes) override {
    Status status;
    const std::size_t used =
        this->put(boost::asio::const_buffer(bytes.data(), bytes.size()), status);
    if (!status || status == beast::http::error::need_more) return used;
    if (status == beast::http::error::header_limit) return head_too_large();
    return fail(ErrorCode::invalid_input, "the message is not valid HTTP: {}", status.message());
  }

  void parse_end() override {
    Status ignored;
    if (this->is_header_done() && !this->is_done()) this->put_eof(ignored);
  }

 private:
  using Status = beast::error_code;
  using Text = beast::string_view;

  void on_request_impl(beast::http::verb, Text method, Text target, int, Status&) override {
    message_.head.method.assign(method.data(), method.size());
    message_.head.target.assign(target.data(), target.size());
  }

  void on_response_impl(int status, Text, int, Status&) override { message_.head.status = status; }

  void on_field_impl(beast::http::field, Text name, Text value, Status&) override {
    // A trailer must not pass for a header.
    if (message_.has_head) return;
    std::string& values = message_.head.headers[to_lower({name.data(), name.size()})];
    if (!values.empty()) values += ", ";
    values.append(value.data(), value.size());
  }

  void on_header_impl(Status& status) override {
    // Nothing would say where such a body ends and the next message begins.
    if (message_.head.headers.contains("transfer-encoding") && !this->chunked()) {
      status = beast::http::error::bad_transfer_encoding;
      return;
    }
    if (const auto length = this->content_length()) message_.head.content_length = *length;
    message_.head.keep_alive = this->keep_alive();
    message_.has_head = true;
  }

  std::size_t on_body_impl(Text piece, Status&) override {
    message_.body.append(piece.data(), piece.size());
    return piece.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text piece, Status& status) override {
    return on_body_impl(piece, status);
  }

  void on_body_init_impl(const boost::optional<std::uint64_t>&, Status&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Status&) override {}
  void on_finish_impl(Status&) override { message_.is_whole = true; }

  Message& message_;
};

std::unique_ptr<MessageReader::Parser> parser_for(MessageKind kind, Message& message) {
  if (kind == MessageKind::request) return std::make_unique<BeastParser<true>>(message, false);
  return std::make_unique<BeastParser<false>>(message, kind == MessageKind::response_to_head);
}

}  // namespace

MessageReader::MessageReader(MessageKind kind) : kind_(kind), parser_(parser_for(kind, message_)) {}

MessageReader::~MessageReader() = default;

Result<> MessageReader::feed(std::string_view bytes) {
  if (!unparsed_.empty()) bytes = unparsed_.append(bytes);
  while (!bytes.empty() && !message_.is_whole) {
    const bool in_head = !message_.has_head;
    KF_LET(const std::size_t used, parser_->parse(bytes));
    if (used == 0) break;
    if (in_head) head_size_ += used;
    bytes.remove_prefix(used);
  }
  unparsed_ = std::string(bytes);
  // Beast's own limit forgets the fields that it has parsed, and does not cover chunks' heads.
  if (head_size_ > head_limit || (!message_.is_whole && unparsed_.size() > head_limit)) {
    return head_too_large();
  }
  return {};
}

void MessageReader::finish() {
  parser_->parse_end();
}

Result<> MessageReader::next() {
  message_ = Message();
  message_.body.shrink_to_fit();
  head_size_ = 0;
  parser_ = parser_for(kind_, message_);
  return feed({});
}

std::string_view reason_phrase(int status) {
  const auto phrase = beast::http::obsolete_reason(static_cast<beast::http::status>(status));
  return {phrase.data(), phrase.size()};
}

}  // namespace kernelfarm::net
