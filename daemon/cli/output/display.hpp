#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Text for people's eyes.
namespace kernelfarm::cli {

/// The values are ANSI's.
enum class Colour { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33, cyan = 36 };

struct Palette {
  bool enabled = false;
  [[nodiscard]] std::string paint(Colour colour, std::string_view text) const;
};

/// One line that cannot steer a terminal: white space becomes spaces, and other control characters
/// and bytes that are not UTF-8 become U+FFFD.
std::string printable(std::string_view text);

/// `label` before the first of `text`'s lines, which are made printable, and the rest indented.
std::string labelled(std::string_view label, std::string_view text);

/// The number of characters in UTF-8 `text`.
std::size_t length_of(std::string_view text);

/// The first `length` characters of UTF-8 `text`.
std::string_view clipped(std::string_view text, std::size_t length);

/// "1 artifact", "2 artifacts".
std::string counted(std::size_t count, std::string_view noun);

/// "[=====>    ]".
std::string progress_bar(std::uint64_t done, std::uint64_t total);

struct Cell {
  Cell(std::string_view content, Colour shade = Colour::plain)
      : text(printable(content)), colour(shade) {}
  Cell(const std::string& content) : Cell(std::string_view(content)) {}
  Cell(const char* content) : Cell(std::string_view(content)) {}

  std::string text;
  Colour colour;
};

using Row = std::vector<Cell>;

struct Table {
  std::vector<std::string> headings;  ///< May be empty.
  std::vector<Row> rows;
  std::size_t indent = 0;

  /// With every column aligned.
  [[nodiscard]] std::string text(Palette palette) const;
};

}  // namespace kernelfarm::cli
