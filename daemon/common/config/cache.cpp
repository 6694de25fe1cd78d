#include <optional>
#include <string>

#include "kernelfarm/base/text.hpp"

#include "schema.hpp"
#include "sections.hpp"

namespace kernelfarm::config {
namespace {

Result<double> read_share(const Node& node) {
  KF_LET(const std::string text, read_text(node));
  const std::optional<double> share = parse_number<double>(trim(text));
  if (share && *share >= 0 && *share <= 1) return *share;
  return node.blame(fail(ErrorCode::invalid_input, "`{}` cannot be `{:.100}`", node.key, text)
                        .with_hint("Give a number from 0 to 1, such as 0.05."));
}

}  // namespace

Result<CacheSettings> read_cache(const Node& map) {
  CacheSettings cache;
  KF_TRY(read_keys(
      map, {key("max_size", cache.max_size, read_max_size),
            key("audit_share", cache.audit_share, read_share),
            key("trusted_workers", cache.trusted_workers, list_of(text_that(any_text()))),
            key("writers", cache.writers, list_of(text_that(name_for("service environment"))))}));
  return cache;
}

}  // namespace kernelfarm::config
