#include "invoke_view.hpp"

#include <algorithm>
#include <string_view>

#include "kernelfarm/base/enum_names.hpp"

namespace kernelfarm::cli {
namespace {

using protocol::RunState;

/// The lines after `shown`, which moves past them. An open line waits for the run's end.
std::string unshown_lines(const protocol::RunResult& run, std::string_view text,
                          std::size_t& shown) {
  std::string lines;
  while (shown < text.size()) {
    const std::size_t end = std::min(text.find('\n', shown), text.size());
    if (end == text.size() && !protocol::has_ended(run.state)) break;
    std::string_view line = text.substr(shown, end - shown);
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines += fmt::format("{} | {}\n", printable(run.worker), printable(line));
    shown = end + 1;
  }
  return lines;
}

std::string remark_on(const protocol::RunResult& run) {
  switch (run.state) {
    case RunState::pending:
      return "would run the script";
    case RunState::timed_out:
      return "ended, with all that it started";
    case RunState::refused:
      return "the worker was not started with --allow-invoke";
    case RunState::offline:
      return "the script is not run there, now or later";
    case RunState::lost:
      return "the worker stopped or fell silent; the script may have run";
    default:
      return run.exit_code ? fmt::format("exit code {}", *run.exit_code) : "could not be started";
  }
}

Colour colour_of_run(RunState state) {
  if (state == RunState::pending) return Colour::plain;
  if (state == RunState::succeeded) return Colour::green;
  return state == RunState::failed || state == RunState::timed_out ? Colour::red : Colour::yellow;
}

}  // namespace

void InvocationView::add(const protocol::RunResult& piece) {
  Run& run = runs_[piece.worker];
  protocol::RunResult& result = run.result;
  result.worker = piece.worker;
  result.state = piece.state;
  result.exit_code = piece.exit_code;
  result.stdout_ += piece.stdout_;
  result.stderr_ += piece.stderr_;
  if (console_.is_json()) return;
  console_.print(unshown_lines(result, result.stdout_, run.output_shown));
  console_.note_lines(unshown_lines(result, result.stderr_, run.errors_shown));
}

protocol::RunResults InvocationView::results() const {
  protocol::RunResults all;
  all.results.reserve(runs_.size());
  for (const auto& entry : runs_) {
    all.results.push_back(entry.second.result);
  }
  return all;
}

std::string results_table(const protocol::RunResults& runs, Palette palette) {
  Table table;
  table.rows.reserve(runs.results.size());
  for (const protocol::RunResult& run : runs.results) {
    table.rows.push_back(
        {run.worker, Cell(name_of(run.state), colour_of_run(run.state)), remark_on(run)});
  }
  return table.text(palette);
}

}  // namespace kernelfarm::cli
