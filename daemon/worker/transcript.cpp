#include "transcript.hpp"

#include <algorithm>
#include <bit>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::worker {
namespace {

constexpr std::size_t largest_script_piece = std::size_t{128} * 1024;

/// The length of `text` without a UTF-8 character that it only begins.
std::size_t whole_characters_in(std::string_view text) {
  for (std::size_t tail = 1; tail <= std::min<std::size_t>(3, text.size()); ++tail) {
    const auto byte = static_cast<unsigned char>(text[text.size() - tail]);
    const auto length = static_cast<std::size_t>(std::countl_one(byte));
    if (length != 1) return length > tail ? text.size() - tail : text.size();
  }
  return text.size();
}

}  // namespace

std::size_t Transcript::Backlog::ready(bool has_ended) const {
  if (has_ended && unsent.size() <= largest_script_piece) return unsent.size();
  return whole_characters_in(std::string_view(unsent).substr(0, largest_script_piece));
}

std::string Transcript::Backlog::take(bool has_ended) {
  std::string piece = unsent.substr(0, ready(has_ended));
  unsent.erase(0, piece.size());
  return piece;
}

void Transcript::append(platform::Stream stream, std::string_view bytes) {
  constexpr std::size_t limit = protocol::longest_script_output;
  const std::scoped_lock lock(mutex_);
  Backlog& backlog = stream == platform::Stream::output ? output_ : errors_;
  if (backlog.written > limit) return;
  backlog.unsent += bytes.substr(0, limit - backlog.written);
  backlog.written += bytes.size();
  if (backlog.written > limit) {
    backlog.unsent +=
        fmt::format("\n[kernelfarm: output past {} is dropped]\n", format_size(limit));
  }
  changed_.notify_all();
}

void Transcript::end(protocol::RunState state, std::optional<std::int64_t> exit_code) {
  const std::scoped_lock lock(mutex_);
  state_ = state;
  exit_code_ = exit_code;
  changed_.notify_all();
}

std::optional<protocol::RunReport> Transcript::next_piece(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_news = [this] {
    return protocol::has_ended(state_) || output_.ready(false) + errors_.ready(false) > 0;
  };
  if (!changed_.wait(lock, stop, has_news)) return std::nullopt;

  protocol::RunReport piece;
  piece.offset = pieces_++;
  piece.stdout_ = output_.take(protocol::has_ended(state_));
  piece.stderr_ = errors_.take(protocol::has_ended(state_));
  const bool is_all = output_.unsent.empty() && errors_.unsent.empty();
  piece.state = is_all ? state_ : protocol::RunState::running;
  if (is_all) piece.exit_code = exit_code_;
  return piece;
}

}  // namespace kernelfarm::worker
