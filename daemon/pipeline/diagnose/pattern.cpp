#include "pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <utility>

namespace kernelfarm::diagnose {
namespace {

using CompiledCode = std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)>;
using MatchData = std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)>;

PCRE2_SPTR code_units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

/// Null where nothing matches, or where the search passes PCRE2's limits.
MatchData run(const pcre2_code* code, std::string_view text, std::size_t from) {
  MatchData data(pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free);
  if (data && pcre2_match(code, code_units(text), text.size(), from, 0, data.get(), nullptr) < 0) {
    data.reset();
  }
  return data;
}

}  // namespace

struct Pattern::Code {
  CompiledCode compiled;
};

Pattern::Pattern(std::string_view expression) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  CompiledCode compiled(
      pcre2_compile(code_units(expression), expression.size(), 0, &error, &offset, nullptr),
      pcre2_code_free);
  if (!compiled) return;
  // Where JIT is unavailable, pcre2_match interprets instead.
  pcre2_jit_compile(compiled.get(), PCRE2_JIT_COMPLETE);
  code_ = std::make_shared<const Code>(Code{std::move(compiled)});
}

bool Pattern::matches(std::string_view text) const {
  return valid() && run(code_->compiled.get(), text, 0) != nullptr;
}

std::optional<Pattern::Groups> Pattern::find(std::string_view text, std::size_t from) const {
  if (!valid()) return std::nullopt;
  const MatchData data = run(code_->compiled.get(), text, from);
  if (!data) return std::nullopt;

  Groups groups(pcre2_get_ovector_count(data.get()));
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(data.get());
  for (std::string_view& group : groups) {
    if (bounds[0] != PCRE2_UNSET) group = text.substr(bounds[0], bounds[1] - bounds[0]);
    bounds += 2;
  }
  return groups;
}

}  // namespace kernelfarm::diagnose
