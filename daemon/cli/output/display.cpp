#include "display.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::cli {
namespace {

bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// The bytes in the printable character that starts `text`, or 0 if none does.
std::size_t printable_prefix(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t size = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  if (text.size() < size) return 0;
  const std::string_view rest = text.substr(1, size - 1);
  const bool is_c1_control = lead == 0xC2 && static_cast<unsigned char>(rest.front()) < 0xA0;
  return !is_c1_control && std::all_of(rest.begin(), rest.end(), is_continuation) ? size : 0;
}

}  // namespace

std::string Palette::paint(Colour colour, std::string_view text) const {
  if (!enabled || colour == Colour::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::string printable(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const std::size_t size = printable_prefix(text);
    if (size > 0) {
      line += text.substr(0, size);
    } else {
      line += text.front() >= '\t' && text.front() <= '\r' ? " " : "\xEF\xBF\xBD";
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return line;
}

std::string labelled(std::string_view label, std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  std::transform(lines.begin(), lines.end(), lines.begin(), printable);
  return fmt::format("{} {}\n", label, join(lines, "\n  "));
}

std::size_t length_of(std::string_view text) {
  return text.size() -
         static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

std::string_view clipped(std::string_view text, std::size_t length) {
  for (std::size_t end = 0; end < text.size(); ++end) {
    if (is_continuation(text[end])) continue;
    if (length == 0) return text.substr(0, end);
    --length;
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string progress_bar(std::uint64_t done, std::uint64_t total) {
  constexpr std::uint64_t width = 24;
  std::string bar(done >= total ? width : done * width / total, '=');
  if (bar.size() < width) bar += '>';
  return fmt::format("[{:{}}]", bar, width);
}

std::string Table::text(Palette palette) const {
  Row header;
  for (const std::string& heading : headings) {
    header.emplace_back(heading, Colour::bold);
  }
  std::vector<Row> lines = rows;
  if (!header.empty()) lines.insert(lines.begin(), header);

  std::vector<std::size_t> widths;
  for (const Row& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t column = 0; column < line.size(); ++column) {
      widths[column] = std::max(widths[column], length_of(line[column].text));
    }
  }
  std::string table;
  for (const Row& line : lines) {
    std::string text(indent, ' ');
    for (std::size_t column = 0; column < line.size(); ++column) {
      const Cell& cell = line[column];
      text += palette.paint(cell.colour, cell.text);
      text.append(widths[column] - length_of(cell.text) + 2, ' ');
    }
    table += text.erase(text.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

}  // namespace kernelfarm::cli
