#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

#include "kernelfarm/base/size.hpp"
#include "kernelfarm/base/text.hpp"

#include "schema.hpp"
#include "sections.hpp"

namespace kernelfarm::config {
namespace {

using RetentionUnits = std::map<std::string, std::uint64_t>;

constexpr std::uint64_t largest_retention_count = 1'000'000;

/// A whole number and one of `units`, or nothing for `unlimited`.
Result<std::optional<std::uint64_t>> read_retention_limit(const Node& node,
                                                          const RetentionUnits& units,
                                                          std::string_view choices) {
  KF_LET(const std::string written, read_text(node));
  const std::string text = to_lower(written);
  if (text == "unlimited") return std::nullopt;
  const std::string digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::uint64_t count = parse_number<std::uint64_t>(digits).value_or(0);
  const auto unit = units.find(std::string(trim(std::string_view(text).substr(digits.size()))));
  if (count == 0 || count > largest_retention_count || unit == units.end()) {
    return node.blame(fail(ErrorCode::invalid_input, "`{}` cannot be `{:.100}`", node.key, written)
                          .with_hint(fmt::format(
                              "Give a whole number from 1 to {} followed by {}, or `unlimited`.",
                              largest_retention_count, choices)));
  }
  return count * unit->second;
}

Result<std::optional<std::chrono::seconds>> read_max_age(const Node& node) {
  const RetentionUnits units{{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86'400}};
  KF_LET(const auto seconds, read_retention_limit(node, units, "s, min, h or d"));
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(static_cast<std::int64_t>(*seconds));
}

}  // namespace

Result<std::optional<std::uint64_t>> read_max_size(const Node& node) {
  RetentionUnits units;
  for (const char* unit : {"k", "kib", "m", "mib", "g", "gib", "t", "tib"}) {
    KF_LET(units[unit], parse_size(fmt::format("1{}", unit)));
  }
  return read_retention_limit(node, units, "KiB, MiB, GiB or TiB");
}

Result<Retention> read_retention(const Node& map) {
  Retention retention;
  KF_TRY(read_keys(map, {key("max_age", retention.max_age, read_max_age),
                         key("max_size", retention.max_size, read_max_size),
                         key("audit_max_age", retention.audit_max_age, read_max_age),
                         key("invocation_max_age", retention.invocation_max_age, read_max_age),
                         key("delivery_max_age", retention.delivery_max_age, read_max_age)}));
  return retention;
}

}  // namespace kernelfarm::config
