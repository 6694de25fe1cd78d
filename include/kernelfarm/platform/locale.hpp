#pragma once

#include <memory>

namespace kernelfarm::platform {

/// While it lives, C libraries on this thread take narrow text to be UTF-8, whatever the user's
/// locale.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  struct Saved;
  std::unique_ptr<Saved> saved_;
};

/// True on Windows, where no locale keeps libraries from reading names in the OEM code page.
bool has_oem_code_page();

}  // namespace kernelfarm::platform
