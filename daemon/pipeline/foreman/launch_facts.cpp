#include "launch_facts.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/compile/shell.hpp"

#include "ninja_log.hpp"

namespace kernelfarm::pipeline {

std::string announced_output(const launcher::Announcement& command) {
  constexpr std::array<std::string_view, 2> flags{"-o", "--output-file"};
  const compile::Words& words = command.arguments;
  if (words.empty()) return {};
  const auto flag = std::find_first_of(words.begin(), words.end() - 1, flags.begin(), flags.end());
  if (flag == words.end() - 1) return compile::program_name(words.front());
  return (fs::path(command.folder) / *(flag + 1)).lexically_normal().generic_string();
}

std::string shown_output(const std::string& path, const std::string& build_folder) {
  // On Windows a key's paths are in lower case.
  const std::string inside = to_lower(build_folder) + "/";
  return path.substr(to_lower(path).starts_with(inside) ? inside.size() : 0, longest_shown_output);
}

bool involves_secret(const launcher::Announcement& command, const cache::Fingerprint& compile,
                     const std::function<bool(const std::string&)>& holds_secret) {
  const auto is_tainted = [&](const cache::Ingredient& ingredient) {
    return holds_secret(ingredient.name) || holds_secret(ingredient.value);
  };
  return std::ranges::any_of(command.arguments, holds_secret) ||
         std::ranges::any_of(compile.ingredients, is_tainted);
}

}  // namespace kernelfarm::pipeline
