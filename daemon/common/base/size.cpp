#include "kernelfarm/base/size.hpp"

#include <algorithm>
#include <cstddef>
#include <string>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm {

Result<std::uint64_t> parse_size(std::string_view text) {
  text = trim(text);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = parse_number<std::uint64_t>(text.substr(0, digits));
  const std::string unit = to_lower(trim(text.substr(digits)));
  if (count && (unit.empty() || unit == "b")) return *count;

  std::uint64_t factor = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    factor *= 1024;
    const bool named = unit == prefix || unit == prefix + "ib";
    if (named && count && *count <= UINT64_MAX / factor) return *count * factor;
  }
  return fail(ErrorCode::invalid_input, "`{:.100}` is not a valid size", text)
      .with_hint("Give a whole number with a unit, such as `500MiB` or `20GiB`.");
}

}  // namespace kernelfarm
