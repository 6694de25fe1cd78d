#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::config {

/// The file that a document came from.
struct Origin {
  std::string name;  ///< As the user gave it.
  fs::path folder;   ///< Absolute.
};

/// A YAML value that knows its place. Aliases and merge keys are expanded, and every scalar is
/// text.
struct Node {
  enum class Kind : std::uint8_t { nothing, text, list, map };

  Kind kind = Kind::nothing;
  const Origin* origin = nullptr;
  int line = 1;
  std::string key;  ///< What its map calls it.
  std::string text;
  std::vector<Node> children;  ///< In the file's order.

  /// A map's entry, or null.
  [[nodiscard]] const Node* find(std::string_view name) const;
  /// `error` as `invalid_input`, with "file:line: " before it.
  [[nodiscard]] Error blame(const Error& error) const;
};

/// `origin` must outlive the nodes.
Result<Node> parse_document(const std::string& yaml, const Origin& origin);

}  // namespace kernelfarm::config
