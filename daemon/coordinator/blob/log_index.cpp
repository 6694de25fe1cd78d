#include "kernelfarm/blob/log_index.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::blob {

using protocol::LogLine;
using protocol::LogMatches;

namespace {

constexpr std::string_view step_prefix = "==> ";
constexpr std::size_t longest_heading = 64;

/// Calls `visit(part, ends_line)` for each part of each line, until that returns false.
Result<> visit_line_parts(const LogReader& log, std::uint64_t offset, auto visit) {
  KF_LET(const ByteSource source, log(offset));
  while (true) {
    KF_LET(std::string_view piece, source());
    if (piece.empty()) return {};
    while (!piece.empty()) {
      const std::size_t newline = piece.find('\n');
      const bool ends_line = newline != std::string_view::npos;
      if (!visit(piece.substr(0, newline), ends_line)) return {};
      piece.remove_prefix(ends_line ? newline + 1 : piece.size());
    }
  }
}

/// Looks for a text in one line after another, each given in parts.
class LineMatcher {
 public:
  explicit LineMatcher(std::string_view text) : wanted_(to_lower(text)) {}

  void feed(std::string_view part) {
    if (found_) return;
    if (seen_.size() > wanted_.size()) seen_.erase(0, seen_.size() - wanted_.size());
    while (!part.empty()) {
      part.remove_prefix(state_ == State::text ? take_text(part) : skip_escape(part.front()));
    }
    for (char& letter : seen_) {
      letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    found_ = contains(seen_, wanted_);
  }

  /// Whether the line held the text.
  bool end_line() {
    seen_.clear();
    state_ = State::text;
    return std::exchange(found_, false);
  }

 private:
  enum class State { text, escape, control_sequence };

  std::size_t take_text(std::string_view part) {
    const std::size_t escape = part.find('\x1b');
    seen_ += part.substr(0, escape);
    if (escape == std::string_view::npos) return part.size();
    state_ = State::escape;
    return escape + 1;
  }

  std::size_t skip_escape(char byte) {
    if (state_ == State::escape) {
      state_ = byte == '[' ? State::control_sequence : State::text;
    } else if (byte >= '@' && byte <= '~') {
      state_ = State::text;
    }
    return 1;
  }

  std::string wanted_;
  std::string seen_;
  State state_ = State::text;
  bool found_ = false;
};

}  // namespace

Result<> LogIndex::extend(const LogReader& log) {
  return visit_line_parts(log, size_, [this](std::string_view part, bool ends_line) {
    if (!heading_.empty() || (size_ == open_line_.offset && part.starts_with('='))) {
      heading_ += part.substr(0, longest_heading - heading_.size());
    }
    size_ += part.size();
    if (ends_line) end_line();
    return true;
  });
}

void LogIndex::end_line() {
  const bool is_step = heading_.starts_with(step_prefix) && heading_.size() > step_prefix.size() &&
                       heading_.size() < longest_heading &&
                       heading_.find(' ', step_prefix.size()) == std::string::npos;
  if (is_step && steps_.size() < most_steps) {
    steps_.push_back({.name = heading_.substr(step_prefix.size()), .line = open_line_.line});
  }
  heading_.clear();
  ++size_;
  open_line_ = {.line = open_line_.line + 1, .offset = size_};
  if (size_ - marks_.back().offset >= spacing_) marks_.push_back(open_line_);
}

std::uint64_t LogIndex::line_count() const {
  return size_ > open_line_.offset ? open_line_.line : open_line_.line - 1;
}

LogIndex::Mark LogIndex::mark_before(std::uint64_t line) const {
  const auto after = std::ranges::upper_bound(marks_, line, {}, &Mark::line);
  return after == marks_.begin() ? Mark{} : *std::prev(after);
}

Result<std::vector<LogLine>> LogIndex::read(const LogReader& log, std::uint64_t first,
                                            std::size_t count) const {
  std::vector<LogLine> lines;
  if (count == 0 || first > line_count()) return lines;
  const Mark mark = mark_before(first);
  std::uint64_t number = mark.line;
  LogLine line;
  const auto collect = [&](std::string_view part, bool ends_line) {
    if (number >= first) {
      line.text += part.substr(0, longest_line - line.text.size());
      line.length += part.size();
      if (ends_line) lines.push_back(std::exchange(line, {}));
    }
    if (ends_line) ++number;
    return lines.size() < count;
  };
  KF_TRY(visit_line_parts(log, mark.offset, collect));
  if (line.length > 0) lines.push_back(std::move(line));
  return lines;
}

Result<LogMatches> LogIndex::search(const LogReader& log, const LogSearch& search) const {
  LogMatches matches;
  LineMatcher matcher(search.text);
  const Mark mark = mark_before(search.first);
  std::uint64_t number = mark.line;
  std::uint64_t searched = 0;
  const auto examine = [&](std::string_view part, bool ends_line) {
    if (number >= search.first) {
      matcher.feed(part);
      searched += part.size() + 1;
    }
    if (!ends_line) return true;
    if (matcher.end_line()) matches.lines.push_back(number);
    ++number;
    const bool is_full =
        matches.lines.size() >= search.most_matches || searched >= search.most_bytes;
    if (is_full && number <= line_count()) matches.next = number;
    return !is_full;
  };
  KF_TRY(visit_line_parts(log, mark.offset, examine));
  if (matcher.end_line()) matches.lines.push_back(number);
  return matches;
}

Result<LogIndex> LogIndexCache::index_of(std::int64_t job_id, int attempt, const LogReader& log) {
  const std::shared_ptr<Entry> entry = entry_of(job_id, attempt);
  const std::scoped_lock lock(entry->mutex);
  KF_TRY(entry->index.extend(log));
  return entry->index;
}

std::shared_ptr<LogIndexCache::Entry> LogIndexCache::entry_of(std::int64_t job_id, int attempt) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find_if(entries_, [&](const std::shared_ptr<Entry>& entry) {
    return entry->job_id == job_id && entry->attempt == attempt;
  });
  if (known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
    return entries_.front();
  }
  auto entry = std::make_shared<Entry>();
  entry->job_id = job_id;
  entry->attempt = attempt;
  entries_.push_front(entry);
  if (entries_.size() > capacity_) entries_.pop_back();
  return entry;
}

}  // namespace kernelfarm::blob
