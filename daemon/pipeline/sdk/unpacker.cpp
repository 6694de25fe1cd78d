#include "unpacker.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::sdk {
namespace {

/// The name of the inner archive that holds the files, if `file` is a deb or conda package.
Result<std::optional<std::string>> payload_of(const fs::path& file) {
  KF_LET(ArchiveReader reader, ArchiveReader::open(file));
  std::optional<std::string> payload;
  bool is_deb = false;
  for (;;) {
    KF_LET(const std::optional<ArchiveEntry> entry, reader.next_entry());
    if (!entry) break;
    const std::string& name = entry->name;
    is_deb = is_deb || name == "debian-binary";
    if (is_deb) {
      if (name.starts_with("data.tar")) return name;
    } else if (matches_glob("pkg-*.tar.zst", name)) {
      payload = name;
    } else if (name != "metadata.json" && !matches_glob("info-*.tar.zst", name)) {
      return std::nullopt;
    }
  }
  if (is_deb) return fail(ErrorCode::invalid_input, "it is a Debian package without a data.tar");
  return payload;
}

Result<> skip_to(ArchiveReader& reader, const std::string& name) {
  for (;;) {
    KF_LET(const std::optional<ArchiveEntry> entry, reader.next_entry());
    if (!entry) return fail(ErrorCode::invalid_input, "it holds no {}", name);
    if (entry->name == name) return {};
  }
}

}  // namespace

Result<> Unpacker::unpack(const fs::path& file) {
  KF_LET(const std::optional<std::string> payload, payload_of(file));
  KF_LET(ArchiveReader reader, ArchiveReader::open(file));
  if (!payload) return unpack_entries(reader);

  KF_TRY(skip_to(reader, *payload));
  KF_LET(ArchiveReader inner, reader.open_entry());
  return unpack_entries(inner);
}

Result<> Unpacker::unpack_entries(ArchiveReader& reader) {
  for (;;) {
    KF_LET(const std::optional<ArchiveEntry> entry, reader.next_entry());
    if (!entry) return {};
    KF_TRY(admit({.bytes = entry->size, .entries = 1}));
    KF_TRY(unpack_entry(reader, *entry));
  }
}

Result<> Unpacker::unpack_entry(ArchiveReader& reader, const ArchiveEntry& entry) {
  switch (entry.kind) {
    case ArchiveEntry::Kind::file:
      return unpack_file(reader, entry);
    case ArchiveEntry::Kind::folder:
      return prefix_.add_folder(entry.name);
    case ArchiveEntry::Kind::link:
      return prefix_.add_link(entry.name, entry.target);
    case ArchiveEntry::Kind::hard_link:
      return prefix_.add_hard_link(entry.name, entry.target);
    case ArchiveEntry::Kind::special:
      break;
  }
  return fail(ErrorCode::invalid_input, "`{:.200}` is a device, pipe or socket", entry.name)
      .with_hint("An SDK may hold only files, folders and links.");
}

Result<> Unpacker::unpack_file(ArchiveReader& reader, const ArchiveEntry& entry) {
  KF_LET(platform::File file, prefix_.add_file(entry.name, entry.mode));
  std::uint64_t admitted = entry.size;
  std::uint64_t end = 0;
  for (;;) {
    KF_LET(const std::optional<Block> block, reader.next_block());
    if (!block) break;
    if (block->bytes.empty()) continue;
    end = block->offset + block->bytes.size();
    // A zip's entry may hold more than its header says.
    const std::uint64_t excess = std::max(end, admitted) - admitted;
    KF_TRY(admit({.bytes = excess}));
    admitted += excess;
    KF_TRY(file.write_at(block->offset, block->bytes));
  }
  // A sparse file may end in a gap.
  if (end < entry.size) return file.truncate(entry.size);
  return {};
}

Result<> Unpacker::admit(Extent more) {
  if (stop_.stop_requested()) return fail(ErrorCode::cancelled, "unpacking was cancelled");
  if (more.bytes > limit_.bytes - unpacked_.bytes ||
      more.entries > limit_.entries - unpacked_.entries) {
    return fail(ErrorCode::invalid_input, "the SDK unpacks to more than {} or {} entries",
                format_size(limit_.bytes), limit_.entries)
        .with_hint("Leave out what builds do not need, or install it yourself and use `path:`.");
  }
  unpacked_.bytes += more.bytes;
  unpacked_.entries += more.entries;
  return {};
}

}  // namespace kernelfarm::sdk
