#include "track_rules.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "kernelfarm/base/enum_names.hpp"

#include "schema.hpp"

namespace kernelfarm::config {
namespace {

constexpr std::size_t most_rules = 100;
constexpr std::size_t longest_rule_text = 1'000;

Result<> check_rule_text(std::string_view text) {
  if (!text.empty() && text.size() <= longest_rule_text) return {};
  return fail(ErrorCode::invalid_input, "a rule's pattern and hint must have 1 to {} bytes each",
              longest_rule_text);
}

Result<> check_rule_pattern(std::string_view pattern) {
  KF_TRY(check_rule_text(pattern));
  int error = 0;
  PCRE2_SIZE offset = 0;
  // With the options that diagnosis uses, so that what loads here also compiles there.
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                    PCRE2_AUTO_CALLOUT | PCRE2_NEVER_UTF, &error, &offset, nullptr),
      pcre2_code_free);
  if (code) return {};
  std::array<char, 256> reason{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
  return fail(ErrorCode::invalid_input, "`{:.200}` is not a valid pattern: {}, at byte {}", pattern,
              reason.data(), offset)
      .with_hint("Give a PCRE2 expression in single quotes, with `\\` before a literal bracket.");
}

Result<protocol::Category> read_rule_category(const Node& node) {
  std::vector<std::string> causes = names_of<protocol::Category>();
  std::erase(causes, "none");
  std::erase(causes, "unknown");
  KF_LET(const std::string name, text_that(one_of("category", causes))(node));
  return enum_named<protocol::Category>(name).value_or(protocol::Category::unknown);
}

Result<protocol::TrackRule> read_track_rule(const Node& map) {
  protocol::TrackRule rule;
  KF_TRY(read_keys(map, {required(key("pattern", rule.pattern, text_that(check_rule_pattern))),
                         required(key("category", rule.category, read_rule_category)),
                         required(key("hint", rule.hint, text_that(check_rule_text)))}));
  return rule;
}

}  // namespace

Result<std::vector<protocol::TrackRule>> read_track_rules(const Node& list) {
  if (list.children.size() > most_rules) {
    return list.blame(fail(ErrorCode::invalid_input, "a track may have {} rules", most_rules)
                          .with_hint("Join patterns that share a hint with `|`."));
  }
  return list_of<protocol::TrackRule>(read_track_rule)(list);
}

}  // namespace kernelfarm::config
