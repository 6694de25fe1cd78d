#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/platform/file.hpp"
#include "kernelfarm/protocol/plan.hpp"

namespace kernelfarm::sdk {

/// See `Installed::digest`. Where an archive comes from does not count, nor do the variables.
std::string content_digest(const protocol::Sdk& sdk);

/// The start of the digest, which tells SDKs apart in file names.
std::string short_digest(const protocol::Sdk& sdk);

/// The records that say which SDKs of a store are complete, and where they are.
class Registry {
 public:
  explicit Registry(fs::path store_folder) : store_folder_(std::move(store_folder)) {}

  /// Where the SDK's files are, or will be.
  [[nodiscard]] fs::path prefix_of(const protocol::Sdk& sdk) const;

  /// Whether exactly this content is registered, and its prefix is still there.
  [[nodiscard]] bool holds(const protocol::Sdk& sdk) const;
  /// All that it holds, described only as far as their content goes.
  [[nodiscard]] std::vector<protocol::Sdk> list() const;

  [[nodiscard]] fs::file_time_type last_use(const protocol::Sdk& sdk) const;
  void note_use(const protocol::Sdk& sdk) const;

  Result<> add(const protocol::Sdk& sdk) const;
  Result<> remove(const protocol::Sdk& sdk) const;

 private:
  [[nodiscard]] fs::path record_of(const protocol::Sdk& sdk) const;

  fs::path store_folder_;
};

}  // namespace kernelfarm::sdk
