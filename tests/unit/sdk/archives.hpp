#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "kernelfarm/platform/locale.hpp"

#include "support/support.hpp"

namespace kernelfarm::test {

/// An entry of an archive that a test makes.
struct Member {
  std::string name;
  std::string content;
  unsigned mode = 0644;
  std::string link_to;
  std::string hard_link_to;
};

inline void write_member(archive* writer, const Member& member) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname_utf8(entry.get(), member.name.c_str());
  archive_entry_set_perm(entry.get(), member.mode);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(member.content.size()));
  archive_entry_set_filetype(entry.get(), member.name.ends_with('/') ? AE_IFDIR : AE_IFREG);
  if (!member.link_to.empty()) {
    archive_entry_set_filetype(entry.get(), AE_IFLNK);
    archive_entry_set_symlink_utf8(entry.get(), member.link_to.c_str());
  }
  if (!member.hard_link_to.empty()) {
    archive_entry_set_hardlink_utf8(entry.get(), member.hard_link_to.c_str());
  }
  EXPECT_EQ(archive_write_header(writer, entry.get()), ARCHIVE_OK) << member.name;
  archive_write_data(writer, member.content.data(), member.content.size());
}

/// The bytes of an archive. `format` and `filter` are libarchive's names for them.
inline std::string archive_of(const std::vector<Member>& members, const char* format = "pax",
                              const char* filter = nullptr) {
  const platform::Utf8Locale locale;
  std::string bytes(1 << 20, '\0');
  std::size_t used = 0;
  archive* writer = archive_write_new();
  EXPECT_EQ(archive_write_set_format_by_name(writer, format), ARCHIVE_OK);
  if (platform::has_oem_code_page()) {
    archive_write_set_format_option(writer, nullptr, "hdrcharset", "UTF-8");
  }
  if (filter != nullptr) {
    EXPECT_EQ(archive_write_add_filter_by_name(writer, filter), ARCHIVE_OK);
  }
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (const Member& member : members) {
    write_member(writer, member);
  }
  archive_write_free(writer);
  bytes.resize(used);
  return bytes;
}

inline std::string deb_of(const std::vector<Member>& members) {
  return archive_of({{"debian-binary", "2.0\n"},
                     {"control.tar.gz", archive_of({{"control", "Package: x"}}, "pax", "gzip")},
                     {"data.tar.xz", archive_of(members, "gnutar", "xz")}},
                    "arbsd");
}

inline std::string conda_of(const std::vector<Member>& members) {
  return archive_of({{"metadata.json", "{}"},
                     {"pkg-x-1.tar.zst", archive_of(members, "pax", "zstd")},
                     {"info-x-1.tar.zst", archive_of({{"info/index.json", "{}"}}, "pax", "zstd")}},
                    "zip");
}

}  // namespace kernelfarm::test
