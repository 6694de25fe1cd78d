#include "console.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace kernelfarm::cli {

Console::Console(Outlet output, Outlet errors, bool json)
    : output_(std::move(output)), errors_(std::move(errors)), json_(json) {}

Console::~Console() {
  erase_status();
}

void Console::report_error(const Error& error) {
  set_status("");
  const std::string label = errors_.palette.paint(Colour::red, "error:");
  write_lines(errors_, labelled(label, error.message + "\n" + error.hint));
  report(protocol::ErrorReply{error});
}

void Console::print(std::string_view lines) {
  write_lines(json_ ? errors_ : output_, lines);
}

void Console::print_log(std::string_view bytes) {
  write(json_ ? errors_ : output_, bytes);
}

void Console::note(std::string_view line) {
  write_lines(errors_, errors_.palette.paint(Colour::cyan, printable(line)) + "\n");
}

void Console::note_lines(std::string_view bytes) {
  write(errors_, bytes);
}

void Console::set_status(std::string_view line) {
  std::string status = printable(line);
  if (status == status_) return;
  erase_status();
  status_ = std::move(status);
  draw_status();
}

void Console::write_lines(const Outlet& outlet, std::string_view lines) {
  if (lines.empty()) return;
  // A log that goes to a file gets no bytes of ours for the sake of another stream's looks.
  if (open_line_ != nullptr && (open_line_ == &outlet || open_line_->width())) {
    write(*open_line_, "\n");
  }
  write(outlet, lines);
}

void Console::write(const Outlet& outlet, std::string_view bytes) {
  if (bytes.empty()) return;
  erase_status();
  Result<> result = outlet.write(bytes);
  if (&outlet == &output_ && written_) written_ = std::move(result);
  if (!bytes.ends_with('\n')) {
    open_line_ = &outlet;
  } else if (open_line_ == &outlet) {
    open_line_ = nullptr;
  }
  draw_status();
}

void Console::draw_status() {
  if (status_.empty() || (open_line_ != nullptr && open_line_->width())) return;
  const std::optional<int> width = errors_.width();
  if (!width) return;
  // Filling the last column would wrap the line, and it could no longer be erased.
  const auto room = static_cast<std::size_t>(std::max(*width - 1, 0));
  status_drawn_ = errors_.write(errors_.palette.paint(Colour::bold, clipped(status_, room))).ok();
}

void Console::erase_status() {
  if (std::exchange(status_drawn_, false)) std::ignore = errors_.write("\r\x1b[K");
}

}  // namespace kernelfarm::cli
