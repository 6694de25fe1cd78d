#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/base/bytes.hpp"
#include "kernelfarm/protocol/json.hpp"

#include "display.hpp"

namespace kernelfarm::cli {

/// Standard output or standard error.
struct Outlet {
  ByteSink write;
  /// The present width in columns, if it is a terminal.
  std::function<std::optional<int>()> width = [] { return std::optional<int>(); };
  Palette palette;
};

/// All that a command says. Under `--json`, only `report` and `report_error` reach standard output.
class Console {
 public:
  Console(Outlet output, Outlet errors, bool json);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  [[nodiscard]] bool is_json() const { return json_; }
  [[nodiscard]] bool shows_status() const { return errors_.width().has_value(); }
  /// The colours for the text of `print` and `report`.
  [[nodiscard]] Palette palette() const { return (json_ ? errors_ : output_).palette; }

  /// The command's one result: `message` for scripts, else `text` for people.
  template <class Message>
  void report(const Message& message, std::string_view text = "") {
    write_lines(output_, json_ ? protocol::to_json(message, protocol::Layout::indented) + "\n"
                               : std::string(text));
  }
  void report_error(const Error& error);

  /// Whole lines for people, which a script's operator wants to see too.
  void print(std::string_view lines);
  /// Bytes of a job's log, unchanged, where `print` writes.
  void print_log(std::string_view bytes);
  /// One line of news on standard error.
  void note(std::string_view line);
  /// Bytes for standard error, unchanged.
  void note_lines(std::string_view bytes);
  /// Keeps `line` below all other output until the next one; an empty one removes it. It shows
  /// only on a terminal.
  void set_status(std::string_view line);

  /// The first failure to write to standard output.
  Result<> all_written() const { return written_; }

 private:
  void write_lines(const Outlet& outlet, std::string_view lines);
  void write(const Outlet& outlet, std::string_view bytes);
  void draw_status();
  void erase_status();

  Outlet output_;
  Outlet errors_;
  bool json_;
  Result<> written_;
  std::string status_;
  bool status_drawn_ = false;
  const Outlet* open_line_ = nullptr;  ///< The outlet whose last line has not ended.
};

}  // namespace kernelfarm::cli
