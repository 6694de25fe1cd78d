#include "kernelfarm/dashboard/assets.hpp"

#include <array>
#include <utility>

#include "embedded.hpp"

namespace kernelfarm::dashboard {
namespace {

struct KnownAsset {
  std::string_view name;
  std::string_view content_type;
};

constexpr std::array known_assets{
    KnownAsset{"index.html", "text/html; charset=utf-8"},
    KnownAsset{"app.js", "text/javascript; charset=utf-8"},
    KnownAsset{"app.css", "text/css; charset=utf-8"},
    KnownAsset{"icon.svg", "image/svg+xml"},
};

Result<std::string> bytes_of(std::string_view name, const fs::path& overrides) {
  if (!overrides.empty()) {
    Result<std::string> bytes = platform::read_file(overrides / name);
    if (!bytes.failed_with(ErrorCode::not_found)) return bytes;
  }
  return std::string(embedded_file(name));
}

}  // namespace

Result<Asset> find_asset(std::string_view name, const fs::path& overrides) {
  for (const KnownAsset& known : known_assets) {
    if (known.name != name) continue;
    KF_LET(std::string bytes, bytes_of(name, overrides));
    return Asset{.content_type = known.content_type, .bytes = std::move(bytes)};
  }
  return fail(ErrorCode::not_found, "the dashboard has no file `{:.100}`", name);
}

}  // namespace kernelfarm::dashboard
