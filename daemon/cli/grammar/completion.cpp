#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "kernelfarm/base/text.hpp"

#include "commands.hpp"

namespace kernelfarm::cli {
namespace {

/// Both shells run this. It finds the command among the words before the cursor, and sets `offer`
/// to the words that may follow, or `paths` if a path does.
constexpr std::string_view completion_lookup = R"sh(_kernelfarm_lookup() {{
  local command=kernelfarm previous='' word
  for word in "$@"; do
    case "$command $word" in
      {}) command="$command $word" ;;
    esac
    previous=$word
  done
  case "$command $previous" in
{}  esac
}}
)sh";

constexpr std::string_view bash_completer = R"sh(
_kernelfarm() {
  local offer='' paths=''
  _kernelfarm_lookup "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  mapfile -t COMPREPLY < <(compgen -W "$offer" -- "${COMP_WORDS[COMP_CWORD]}")
  if [ -n "$paths" ] && [[ ${COMP_WORDS[COMP_CWORD]} != -* ]]; then
    COMPREPLY=()
    compopt -o default 2>/dev/null
  fi
}
complete -F _kernelfarm kernelfarm
)sh";

constexpr std::string_view zsh_completer = R"sh(
_kernelfarm() {
  local offer='' paths=''
  _kernelfarm_lookup "${(@)words[2,CURRENT-1]}"
  if [[ -n $paths && $PREFIX != -* ]]; then _files; else compadd -- ${=offer}; fi
}
if [[ $funcstack[1] == _kernelfarm ]]; then _kernelfarm; else compdef _kernelfarm kernelfarm; fi
)sh";

struct CompletionTable {
  std::vector<std::string> commands;  ///< As quoted patterns.
  std::string cases;

  void add_case(std::string_view pattern, const std::vector<std::string>& offer, bool paths) {
    cases += fmt::format("    {}) offer='{}' paths={} ;;\n", pattern, join(offer, " "),
                         paths ? "yes" : "''");
  }

  /// The first case that matches wins, so a command's own comes after those below it.
  void add(const Command& command, const std::string& path) {
    commands.push_back(fmt::format("'{}'", path));
    std::vector<std::string> offer;
    bool paths = false;
    for (const Command& child : command.commands) {
      add(child, path + " " + child.name);
      offer.push_back(child.name);
    }
    for (const Option& option : command.options) {
      const bool is_path = std::holds_alternative<fs::path*>(option.field) || option.name == "FILE";
      if (option.is_positional()) {
        offer.insert(offer.end(), option.choices.begin(), option.choices.end());
        paths = paths || is_path;
        continue;
      }
      offer.push_back(option.name);
      if (!option.is_switch()) {
        add_case(fmt::format("'{} {}'", path, option.name), option.choices, is_path);
      }
    }
    if (command.action && command.reports) offer.emplace_back("--json");
    offer.emplace_back("--help");
    add_case(fmt::format("'{} '*", path), offer, paths);
  }
};

Result<ExitCode> print_completion(const std::string& shell, Console& console) {
  const Command top = program();
  CompletionTable table;
  table.add(top, top.name);
  const std::string lookup =
      fmt::format(completion_lookup, join(table.commands, " | \\\n      "), table.cases);
  console.print(shell == "zsh" ? fmt::format("#compdef kernelfarm\n{}{}", lookup, zsh_completer)
                               : fmt::format("{}{}", lookup, bash_completer));
  return ExitCode::success;
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print a script that completes commands and flags in a shell",
          .details = "The Debian package installs these scripts.",
          .examples = {"completion bash", "completion zsh"},
          .options = {{.name = "SHELL",
                       .help = "The shell",
                       .field = shell.get(),
                       .required = true,
                       .choices = {"bash", "zsh"}}},
          .reports = false,
          .action = action_of(print_completion, shell)};
}

}  // namespace kernelfarm::cli
