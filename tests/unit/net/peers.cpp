#include "peers.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/asio/write.hpp>

#include <array>

#include "kernelfarm/base/text.hpp"

#include "support/support.hpp"

namespace kernelfarm::test {

std::unique_ptr<net::Server> serve(net::ServerOptions options) {
  options.threads = 2;
  options.render_error = [](const Error& error) {
    return net::Response{.status = error.code == ErrorCode::internal ? 500 : 400,
                         .body = fmt::format("{}: {}", name_of(error.code), error.message)};
  };
  return must(net::Server::start(std::move(options)));
}

net::HttpClient client_of(const net::Server& server) {
  return net::HttpClient(must(net::parse_url(server.url())));
}

net::StreamedBody streamed_zeros(std::uint64_t size, std::uint64_t* given) {
  return {.size = size,
          .source = [left = size, given,
                     zeros = std::string(100'000, '0')]() mutable -> Result<std::string_view> {
            const std::string_view piece = std::string_view(zeros).substr(0, left);
            left -= piece.size();
            if (given != nullptr) *given += piece.size();
            return piece;
          }};
}

struct RawClient::State {
  boost::asio::ip::tcp::socket socket{boost::asio::system_executor()};
  std::string heard;
};

RawClient::RawClient(const net::Server& server) : state_(std::make_unique<State>()) {
  const net::Url url = must(net::parse_url(server.url()));
  state_->socket.connect(
      {boost::asio::ip::make_address(url.host), parse_number<std::uint16_t>(url.port).value_or(0)});
}

RawClient::~RawClient() = default;

void RawClient::say(std::string_view bytes) {
  boost::asio::write(state_->socket, boost::asio::buffer(bytes));
}

std::string RawClient::hear(std::string_view text) {
  std::array<char, 4096> buffer{};
  boost::system::error_code ended;
  while (!ended && !contains(state_->heard, text)) {
    state_->heard.append(buffer.data(),
                         state_->socket.read_some(boost::asio::buffer(buffer), ended));
  }
  return state_->heard;
}

}  // namespace kernelfarm::test
