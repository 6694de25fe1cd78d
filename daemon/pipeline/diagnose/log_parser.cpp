#include "log_parser.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

namespace kernelfarm::diagnose {
namespace {

/// The farm's step lines, and commands as it or a shell echoes them.
bool is_from_driver(std::string_view text) {
  return text.starts_with("==> ") || text.starts_with("$ ") || text.starts_with("+ ");
}

/// Whether the line shows that the build survived every complaint before it.
bool shows_success(std::string_view text) {
  return text.starts_with("-- Build files have been written") || text == "==> provision" ||
         text == "==> configure" || text == "==> build" || text == "ninja: no work to do.";
}

}  // namespace

void LogParser::read(Line line) {
  if (const auto status = parse_status(line.text)) {
    close_edge();
    progress_ = status;
    loose_ = {};
    in_good_edge_ = true;
  } else if (const auto failed = parse_failed(line.text)) {
    close_edge();
    edge_.emplace(line, *failed, std::exchange(loose_, {}).cause());
    in_good_edge_ = false;
  } else if (edge_ && !line.text.starts_with("ninja: build stopped") &&
             !line.text.starts_with("==> ")) {
    edge_->read(line);
  } else {
    close_edge();
    read_outside_failed_edge(line);
  }
}

void LogParser::read_outside_failed_edge(Line line) {
  if (in_good_edge_ && (line.text.starts_with("ninja: ") || is_from_driver(line.text))) {
    if (!loose_cause()) loose_ = {};
    in_good_edge_ = false;
  }
  if (shows_success(line.text)) {
    loose_ = {};
  } else {
    loose_.skim(line);
  }
}

/// A command that succeeds may print anything, so after one only what comes from outside ninja
/// counts: a CMake script that follows it, or whatever cut it short.
std::optional<Finding> LogParser::loose_cause() const {
  std::optional<Finding> cause = loose_.cause();
  if (!cause || !in_good_edge_ || cause->from_cmake) return cause;
  const bool unfinished = progress_ && progress_->done < progress_->total;
  return unfinished && cause->rule->rank == Rank::machine ? cause : std::nullopt;
}

void LogParser::close_edge() {
  if (!edge_) return;
  RankedFailure ranked = edge_->failure(context_);
  edge_.reset();
  const auto place =
      std::ranges::upper_bound(failures_, ranked.rank, std::greater{}, &RankedFailure::rank);
  failures_.insert(place, std::move(ranked));
  if (failures_.size() > max_failures) failures_.pop_back();
}

protocol::Summary LogParser::finish() {
  close_edge();
  if (const auto cause = loose_cause(); cause && failures_.empty()) {
    failures_.push_back(describe(*cause, context_, context_.build_folder));
  }

  protocol::Summary summary;
  for (RankedFailure& ranked : failures_) {
    summary.errors.push_back(std::move(ranked.failure));
  }
  if (!summary.errors.empty()) summary.category = summary.errors.front().category;
  return summary;
}

}  // namespace kernelfarm::diagnose
