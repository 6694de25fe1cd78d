#include "stream.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <array>
#include <tuple>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::net {
namespace {

using asio::ip::tcp;

auto noting(boost::system::error_code& status) {
  return asio::redirect_error(asio::use_awaitable, status);
}

Error network_fault(const boost::system::error_code& status) {
  return fail(ErrorCode::unreachable, "{}", to_lower(status.message()));
}

}  // namespace

Stream::Stream(tcp::socket socket) : socket_(std::move(socket)), timer_(socket_.get_executor()) {
  if (socket_.is_open()) configure();
}

Async<> Stream::connect(std::string host, std::string port, Duration patience) {
  Status status;
  tcp::resolver resolver(socket_.get_executor());
  const auto addresses = co_await resolver.async_resolve(host, port, noting(status));
  Result<> outcome = network_fault(status);
  for (const auto& address : addresses) {
    if (closed_) co_return network_fault(asio::error::operation_aborted);
    const tcp::endpoint endpoint = address.endpoint();
    start_deadline(patience);
    co_await socket_.async_connect(endpoint, noting(status));
    outcome = end_deadline(status, patience);
    if (outcome) {
      configure();
      break;
    }
    std::ignore = socket_.close(status);
  }
  co_return outcome;
}

Async<std::string_view> Stream::read(std::size_t most, Duration patience) {
  if (buffer_.size() != most) buffer_ = std::vector<char>(most);
  Status status;
  start_deadline(patience);
  const std::size_t size = co_await socket_.async_read_some(asio::buffer(buffer_), noting(status));
  if (status == asio::error::eof) status.clear();
  KF_CO_TRY(end_deadline(status, patience));
  co_return std::string_view(buffer_.data(), size);
}

Async<> Stream::write(std::string_view first, std::string_view second, Duration patience) {
  std::array<asio::const_buffer, 2> texts;
  texts[0] = asio::buffer(first.data(), first.size());
  texts[1] = asio::buffer(second.data(), second.size());
  while (texts[0].size() + texts[1].size() > 0) {
    Status status;
    start_deadline(patience);
    const std::size_t size = co_await socket_.async_write_some(texts, noting(status));
    KF_CO_TRY(end_deadline(status, patience));
    if (size > texts[0].size()) texts[1] += size - texts[0].size();
    texts[0] += size;
  }
  co_return Result<>();
}

asio::awaitable<void> Stream::pause(Duration duration) {
  if (closed_) co_return;
  Status interrupted;
  timer_.expires_after(duration);
  co_await timer_.async_wait(noting(interrupted));
}

void Stream::interrupt() {
  Status ignored;
  std::ignore = socket_.cancel(ignored);
  timer_.cancel();
}

void Stream::stop_sending() {
  Status ignored;
  std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
}

void Stream::close() {
  closed_ = true;
  Status ignored;
  std::ignore = socket_.close(ignored);
  timer_.cancel();
}

bool Stream::is_quiet() {
  Status status;
  char byte = 0;
  socket_.receive(asio::buffer(&byte, 1), tcp::socket::message_peek, status);
  return status == asio::error::would_block;
}

std::string Stream::peer() const {
  Status ignored;
  return socket_.remote_endpoint(ignored).address().to_string();
}

void Stream::configure() {
  // These fail only on a socket that is already broken, which its first use reports.
  Status ignored;
  std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
  std::ignore = socket_.non_blocking(true, ignored);
}

void Stream::start_deadline(Duration patience) {
  timer_.expires_after(patience);
  timer_.async_wait([weak = weak_from_this()](const Status& cancelled) {
    const std::shared_ptr<Stream> stream = weak.lock();
    if (cancelled || !stream) return;
    // The wait may have ended, and another begun, while this handler was queued.
    if (stream->timer_.expiry() <= asio::steady_timer::clock_type::now()) stream->interrupt();
  });
}

Result<> Stream::end_deadline(const Status& status, Duration patience) {
  timer_.expires_at(asio::steady_timer::time_point::max());
  if (!status) return {};
  if (status != asio::error::operation_aborted || closed_) return network_fault(status);
  return fail(ErrorCode::timed_out, "nothing came for {}", format_duration(patience));
}

}  // namespace kernelfarm::net
