#include "windows_syntax.hpp"

#include <algorithm>
#include <cstddef>

namespace kernelfarm::platform::windows {
namespace {

constexpr std::size_t longest_command_line = 32'766;
constexpr std::size_t longest_batch_line = 8'191;

constexpr std::string_view share_prefix = R"(\\)";
constexpr std::string_view device_prefix = R"(\\.\)";
constexpr std::string_view extended_prefix = R"(\\?\)";
constexpr std::string_view extended_share_prefix = R"(\\?\UNC\)";

struct Escapes {
  std::string_view quote;
  std::string_view percent;
};
constexpr Escapes program_escapes{.quote = R"(\")", .percent = "%"};
// cmd.exe has no escape for `%`. An empty slice of %cd% after each keeps it from opening a name.
constexpr Escapes batch_escapes{.quote = R"("")", .percent = "%%cd:~,%"};

std::string in_quotes(std::string_view argument, const Escapes& escapes) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char letter : argument) {
    if (letter == '"') {
      // Backslashes are escapes only before a quote, and there they are doubled.
      text.append(backslashes, '\\').append(escapes.quote);
    } else if (letter == '%') {
      text += escapes.percent;
    } else {
      text += letter;
    }
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\') + '"';
}

bool means_nothing_to_cmd(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') ||
         std::string_view(R"(+-./:@\_)").find(letter) != std::string_view::npos;
}

Result<std::string> within_limit(std::string line, std::size_t limit) {
  const auto starts_letter = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  const auto length = static_cast<std::size_t>(std::ranges::count_if(line, starts_letter));
  if (length <= limit) return line;
  return fail(ErrorCode::too_large, "the command has {} characters, and Windows allows {}", length,
              limit)
      .with_hint("Shorten its arguments, or pass them in a response file.");
}

}  // namespace

Result<std::string> command_line(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    if (!line.empty()) line += ' ';
    const bool plain =
        !argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string::npos;
    line += plain ? argument : in_quotes(argument, program_escapes);
  }
  return within_limit(line, longest_command_line);
}

Result<std::string> batch_command_line(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    if (argument.find_first_of("\r\n") != std::string::npos) {
      return fail(ErrorCode::invalid_input, "a batch file cannot take a line break in an argument")
          .with_hint("Remove it, or run an .exe instead.");
    }
    if (!line.empty()) line += ' ';
    const bool plain = !argument.empty() && std::ranges::all_of(argument, means_nothing_to_cmd);
    line += plain ? argument : in_quotes(argument, batch_escapes);
  }
  // No AutoRun, extensions for the slice above, no `!name!`, and only the outer quotes removed.
  return within_limit(R"(cmd.exe /d /e:on /v:off /s /c ")" + line + '"', longest_batch_line);
}

std::string extended_path(std::string_view full) {
  if (full.starts_with(extended_prefix) || full.starts_with(device_prefix))
    return std::string(full);
  if (!full.starts_with(share_prefix)) return std::string(extended_prefix).append(full);
  return std::string(extended_share_prefix).append(full.substr(share_prefix.size()));
}

std::string ordinary_path(std::string_view extended) {
  if (extended.starts_with(extended_share_prefix)) {
    return std::string(share_prefix).append(extended.substr(extended_share_prefix.size()));
  }
  if (extended.starts_with(extended_prefix)) extended.remove_prefix(extended_prefix.size());
  return std::string(extended);
}

}  // namespace kernelfarm::platform::windows
