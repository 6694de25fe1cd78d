#include "kernelfarm/platform/locale.hpp"

namespace kernelfarm::platform {

// Libraries keep names as UTF-16 here, so no locale can lose one.
struct Utf8Locale::Saved {};

Utf8Locale::Utf8Locale() = default;
Utf8Locale::~Utf8Locale() = default;

bool has_oem_code_page() {
  return true;
}

}  // namespace kernelfarm::platform
