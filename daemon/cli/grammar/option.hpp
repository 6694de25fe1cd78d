#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernelfarm/base/result.hpp"
#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::cli {

/// A flag or a positional argument, and the field that it fills.
struct Option {
  /// What the field holds beforehand is the default. A path is made absolute. A list takes a
  /// flag each time that it is given, or all the remaining positional arguments.
  using Field =
      std::variant<bool*, int*, std::int64_t*, std::optional<std::int64_t>*, std::optional<double>*,
                   std::string*, std::optional<std::string>*, fs::path*, std::vector<std::string>*>;

  std::string name;   ///< "--track-id", or "ID" for a positional argument.
  std::string value;  ///< What help calls a flag's value: "NAME".
  std::string help;
  Field field;
  bool required = false;
  bool is_folder = false;            ///< For a path: it may be missing, but not a file.
  std::vector<std::string> choices;  ///< If not empty, the only values allowed.
  std::int64_t least = 0;            ///< For a number.
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  std::string variable;  ///< The environment variable that stands in for a missing flag.

  [[nodiscard]] bool is_positional() const { return !name.starts_with("--"); }
  [[nodiscard]] bool is_switch() const { return std::holds_alternative<bool*>(field); }
  [[nodiscard]] bool is_list() const {
    return std::holds_alternative<std::vector<std::string>*>(field);
  }

  /// As the user types it: "--track-id NAME".
  [[nodiscard]] std::string spelling() const;
  /// The field's value as help shows it, or nothing if it is empty.
  [[nodiscard]] std::optional<std::string> shown_default() const;
  /// Checks `text` and stores it in the field.
  Result<> assign(std::string_view text) const;
};

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

}  // namespace kernelfarm::cli
