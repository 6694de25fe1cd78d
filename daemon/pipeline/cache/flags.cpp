#include "flags.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "kernelfarm/base/text.hpp"

#include "bypass.hpp"
#include "flag_tables.hpp"

namespace kernelfarm::cache {
namespace {

using Rest = std::span<const std::string>;

/// These look like flags in the tables, but hand anything on, or read or write other files.
constexpr std::string_view lookalikes =
    "-Wl,* -Wa,* -Wp,* -isystem-after* -amdgpu-dump* --amdgpu-dump* -amdgpu-module-splitting* "
    "--amdgpu-module-splitting*";

constexpr std::string_view architecture_flags =
    "-arch* --gpu-architecture* -code* --gpu-code* --offload-arch=* --cuda-gpu-arch=* "
    "--amdgpu-target=* -march=* -mtune=*";

/// The word as the tables spell it.
std::string table_spelling(std::string word, Tool tool) {
  if (tool == Tool::host_compiler && word.starts_with('/')) word.front() = '-';
  if (word.starts_with("-fno-")) word.erase(2, 3);
  return word;
}

std::optional<Flag> match(const FlagRow& row, const std::string& word, Rest rest) {
  if (is_listed(word, row.names)) {
    if (row.form == Form::alone) return Flag{.role = row.role, .words = {rest[0]}};
    if (rest.size() < 2) return std::nullopt;
    return Flag{.role = row.role, .value = rest[1], .words = {rest[0], rest[1]}};
  }
  if (row.form != Form::valued && row.form != Form::attached) return std::nullopt;
  for (std::string name : split(row.names, ' ')) {
    if (row.form == Form::valued) name += '=';
    if (word.starts_with(name)) {
      return Flag{.role = row.role, .value = word.substr(name.size()), .words = {rest[0]}};
    }
  }
  return std::nullopt;
}

std::optional<Flag> look_up(Rest rest, Tool tool) {
  const std::string word = table_spelling(rest.front(), tool);
  if (is_listed(word, lookalikes)) return std::nullopt;
  for (const FlagRow& row : flags_of(tool)) {
    if (std::optional<Flag> flag = match(row, word, rest)) return flag;
  }
  return std::nullopt;
}

Result<Flag> first_flag(Rest rest, Tool tool) {
  const std::string& word = rest.front();
  if ((tool == Tool::nvcc || tool == Tool::clang) && !word.starts_with('-')) {
    return Flag{.role = Role::input, .value = word, .words = {word}};
  }
  std::optional<Flag> flag = look_up(rest, tool);
  // nvcc either hands a flag that it does not know to the host compiler, or fails.
  if (!flag && tool == Tool::nvcc) flag = look_up(rest, Tool::host_compiler);
  if (!flag) return bypass("the cache does not know all that `{}` does", word);
  if (flag->role == Role::extra_output) return bypass("`{}` writes further files", word);
  if (is_listed(word, architecture_flags) && contains(flag->words.back(), "native")) {
    return bypass("`{}` depends on the machine", join(flag->words, " "));
  }
  return *std::move(flag);
}

std::optional<Tool> recipient_of(Role role) {
  if (role == Role::for_host_compiler) return Tool::host_compiler;
  if (role == Role::for_nvidia_stage) return Tool::nvidia_stage;
  if (role == Role::for_clang_stage) return Tool::clang_stage;
  return std::nullopt;
}

/// nvcc splits such a value at commas, and its shell at spaces.
compile::Words handed_on(std::string value, Tool by) {
  if (by != Tool::nvcc) return {std::move(value)};
  std::erase(value, '"');
  std::ranges::replace(value, ',', ' ');
  return split(value, ' ');
}

}  // namespace

Result<std::vector<Flag>> read_flags(std::span<const std::string> words, Tool tool) {
  std::vector<Flag> flags;
  while (!words.empty()) {
    KF_LET(Flag flag, first_flag(words, tool));
    words = words.subspan(flag.words.size());
    if (const std::optional<Tool> recipient = recipient_of(flag.role)) {
      KF_TRY(read_flags(handed_on(flag.value, tool), *recipient));
    }
    flags.push_back(std::move(flag));
  }
  return flags;
}

bool is_listed(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(' '));
    if (item.ends_with('*') ? word.starts_with(item.substr(0, item.size() - 1)) : word == item) {
      return true;
    }
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return false;
}

}  // namespace kernelfarm::cache
