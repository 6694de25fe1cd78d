#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm {
namespace {

/// The fewest insertions, deletions, replacements and swaps of neighbours between two words.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::move(above);
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 200;
  if (word.size() > longest_word) return std::nullopt;

  const std::string wanted = to_lower(word);
  std::optional<std::string> best;
  std::size_t distance_to_beat = std::max<std::size_t>(word.size() / 3, 1) + 1;
  for (const std::string& candidate : candidates) {
    const std::string known = to_lower(candidate);
    std::size_t distance = edit_distance(wanted, known);
    // A word cut short, such as `--track` for `--track-id`, is as near as two slips.
    if (wanted.size() >= 6 && known.starts_with(wanted)) {
      distance = std::min<std::size_t>(distance, 2);
    }
    if (distance < distance_to_beat) {
      best = candidate;
      distance_to_beat = distance;
    }
  }
  return best;
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  if (const auto best = nearest(word, candidates)) return fmt::format("Did you mean `{}`?", *best);
  if (candidates.empty()) return "There is none to choose from.";
  return fmt::format("Choose one of: {}.", join(candidates, ", "));
}

}  // namespace kernelfarm
