#pragma once

#include <cstdint>
#include <stop_token>
#include <utility>

#include "kernelfarm/base/bytes.hpp"

#include "archive_reader.hpp"
#include "prefix.hpp"

namespace kernelfarm::sdk {

/// An amount of unpacked content.
struct Extent {
  std::uint64_t bytes = 0;
  std::uint64_t entries = 0;
};

/// The most that one SDK may unpack to. A whole ROCm is about half the bytes.
constexpr Extent sdk_extent_limit{.bytes = 64 * gibibyte, .entries = 1'000'000};

/// Unpacks an SDK's archives, one after another, into its prefix.
class Unpacker {
 public:
  Unpacker(Prefix& prefix, std::stop_token stop, Extent limit = sdk_extent_limit)
      : prefix_(prefix), stop_(std::move(stop)), limit_(limit) {}

  /// Takes a zip or tar file, or the payload of a deb or conda package, whatever the file's name.
  /// A file that is none of these, or that passes the limit, is `invalid_input`.
  Result<> unpack(const fs::path& file);

  [[nodiscard]] Extent unpacked() const { return unpacked_; }

 private:
  Result<> unpack_entries(ArchiveReader& reader);
  Result<> unpack_entry(ArchiveReader& reader, const ArchiveEntry& entry);
  Result<> unpack_file(ArchiveReader& reader, const ArchiveEntry& entry);
  /// Counts what is about to be written. Fails past the limit, or after a stop.
  Result<> admit(Extent more);

  Prefix& prefix_;
  std::stop_token stop_;
  Extent limit_;
  Extent unpacked_;
};

}  // namespace kernelfarm::sdk
