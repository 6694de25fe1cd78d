#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernelfarm::pipeline {

/// Hides secrets in a stream, however it is cut. All other bytes pass unchanged.
class Redactor {
 public:
  explicit Redactor(std::vector<std::string> secrets);

  /// The bytes that are now known to be safe. Only what may be the start of a secret is held back.
  std::string feed(std::string_view bytes);
  /// What was held back.
  std::string flush();

  /// A whole text with its secrets hidden. Leaves the stream alone.
  [[nodiscard]] std::string redacted(std::string_view text) const;

 private:
  std::string release(bool more_may_come);

  std::vector<std::string> secrets_;  ///< Longest first, since one may begin with another.
  std::string first_bytes_;
  std::string held_;
};

}  // namespace kernelfarm::pipeline
