#include "kernelfarm/base/text.hpp"

namespace kernelfarm {
namespace {

/// Wildcard matching over any sequence, in at most pattern × text steps: on a mismatch only the
/// latest star needs to take one more item.
template <class Sequence>
bool matches_with_stars(const Sequence& pattern, const Sequence& text, auto star,
                        auto matches_one) {
  std::size_t at_pattern = 0;
  std::optional<std::size_t> after_star;
  std::size_t star_end = 0;
  for (std::size_t at_text = 0; at_text < text.size();) {
    const bool has_more = at_pattern < pattern.size();
    if (has_more && pattern[at_pattern] == star) {
      after_star = ++at_pattern;
      star_end = at_text;
    } else if (has_more && matches_one(pattern[at_pattern], text[at_text])) {
      ++at_pattern;
      ++at_text;
    } else if (after_star) {
      at_pattern = *after_star;
      at_text = ++star_end;
    } else {
      return false;
    }
  }
  while (at_pattern < pattern.size() && pattern[at_pattern] == star) {
    ++at_pattern;
  }
  return at_pattern == pattern.size();
}

bool matches_part(std::string_view pattern, std::string_view part) {
  return matches_with_stars(
      pattern, part, '*', [](char wanted, char found) { return wanted == '?' || wanted == found; });
}

}  // namespace

bool matches_glob(std::string_view pattern, std::string_view text) {
  std::vector<std::string> parts = split(pattern, '/');
  std::erase(parts, ".");
  return matches_with_stars(parts, split(text, '/'), std::string_view("**"), matches_part);
}

}  // namespace kernelfarm
