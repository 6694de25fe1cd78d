#include <clocale>

#include "kernelfarm/platform/locale.hpp"

namespace kernelfarm::platform {
namespace {

/// Loading a locale reads files, so it is loaded once.
locale_t utf8_locale() {
  static const auto locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return locale;
}

}  // namespace

struct Utf8Locale::Saved {
  locale_t previous = ::uselocale(utf8_locale());
};

Utf8Locale::Utf8Locale() : saved_(std::make_unique<Saved>()) {}

Utf8Locale::~Utf8Locale() {
  ::uselocale(saved_->previous);
}

bool has_oem_code_page() {
  return false;
}

}  // namespace kernelfarm::platform
