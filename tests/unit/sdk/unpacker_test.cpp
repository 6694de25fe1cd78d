#include "unpacker.hpp"

#include <random>
#include <string>
#include <vector>

#include "kernelfarm/platform/folder.hpp"
#include "kernelfarm/platform/path.hpp"

#include "archives.hpp"

namespace kernelfarm::sdk {
namespace {

using test::archive_of;
using test::contents_of;
using test::FailsWith;
using test::Member;

class Unpacking : public testing::Test {
 protected:
  /// Unpacks into a new, empty `prefix`.
  Result<> unpack(const std::vector<std::string>& archives, Extent limit = sdk_extent_limit) {
    KF_TRY(platform::remove_tree(prefix));
    KF_TRY(platform::create_folders(prefix));
    Prefix destination(prefix);
    Unpacker unpacker(limit);
    for (const std::string& bytes : archives) {
      KF_TRY(platform::remove_tree(scratch / "files"));
      KF_LET(const Unpacked unpacked,
             unpacker.unpack(temp.write("archive", bytes), scratch / "files", {}));
      KF_TRY(lay_out(unpacked, destination));
    }
    return destination.write_links();
  }

  test::TempFolder temp;
  test::TempFolder scratch;
  fs::path prefix = temp / "sdk";
};

TEST_F(Unpacking, EveryFormatKeepsContentModesLinksAndNames) {
  const std::vector<Member> members = {{"bin/cc", "compiler", 0755},
                                       {.name = "bin/c++", .link_to = "cc"},
                                       {"doc/résumé 日本.txt", "text"}};
  for (const std::string& bytes :
       {archive_of(members), archive_of(members, "gnutar", "gzip"), archive_of(members, "zip"),
        archive_of(members, "pax", "bzip2"), test::deb_of(members), test::conda_of(members)}) {
    ASSERT_TRUE(unpack({bytes}));
    EXPECT_EQ(contents_of(prefix / "bin/c++"), "compiler");
    if (!platform::links_are_mirrors()) {
      EXPECT_EQ(fs::read_symlink(prefix / "bin/c++"), "cc");
      EXPECT_EQ(fs::status(prefix / "bin/cc").permissions(), fs::perms{0755});
    }
    EXPECT_EQ(contents_of(prefix / "doc/résumé 日本.txt"), "text");
    EXPECT_THAT(*platform::list_folder(prefix),
                testing::ElementsAre(prefix / "bin", prefix / "doc"));
  }
}

TEST_F(Unpacking, NobodyGainsARightFromAMode) {
  if (platform::links_are_mirrors()) GTEST_SKIP() << "Windows has no modes";
  ASSERT_TRUE(unpack({archive_of({{"tool", "x", 04777}})}));
  EXPECT_EQ(fs::status(prefix / "tool").permissions(), fs::perms{0755});
}

TEST_F(Unpacking, AZipThatOnlyResemblesAPackageIsUnpackedAsItIs) {
  ASSERT_TRUE(unpack({archive_of({{"metadata.json", "{}"}, {"bin/cc", "x"}}, "zip")}));
  EXPECT_EQ(contents_of(prefix / "metadata.json"), "{}");
}

TEST_F(Unpacking, ALaterFileReplacesOnlyItsOwnName) {
  ASSERT_TRUE(unpack({archive_of({{"a", "old", 0444},
                                  {.name = "b", .hard_link_to = "a"},
                                  {.name = "c", .hard_link_to = "./a"},
                                  {.name = "d", .link_to = "b"}}),
                      archive_of({{"a", "new"}, {"d", "plain"}})}));
  EXPECT_EQ(contents_of(prefix / "a"), "new");
  EXPECT_EQ(contents_of(prefix / "b"), "old");
  EXPECT_EQ(contents_of(prefix / "d"), "plain");
  EXPECT_TRUE(fs::equivalent(prefix / "b", prefix / "c"));
}

TEST_F(Unpacking, ALinkThatStaysInsideMayBeWrittenThrough) {
  ASSERT_TRUE(unpack({archive_of({{.name = "usr/lib64", .link_to = "../lib"}}),
                      archive_of({{"usr/lib64/"}, {"usr/lib64/libx.so", "x"}})}));
  EXPECT_EQ(contents_of(prefix / "lib/libx.so"), "x");
  EXPECT_EQ(contents_of(prefix / "usr/lib64/libx.so"), "x");
  EXPECT_EQ(platform::is_link(prefix / "usr/lib64"), !platform::links_are_mirrors());
}

TEST_F(Unpacking, ALinkToAFolderShowsTheLinksInIt) {
  ASSERT_TRUE(unpack({archive_of({{.name = "a", .link_to = "lib"},
                                  {.name = "lib/x", .link_to = "x.1"},
                                  {"lib/x.1", "library"}})}));
  EXPECT_EQ(contents_of(prefix / "a/x"), "library");
}

TEST_F(Unpacking, AnAbsoluteLinkLeadsIntoThePrefix) {
  ASSERT_TRUE(unpack({archive_of({{"opt/rocm-5/bin/cc", "compiler"},
                                  {.name = "opt/rocm", .link_to = "/opt/rocm-5/"},
                                  {.name = "usr/bin/cc", .link_to = "/../opt/rocm/bin/cc"}}),
                      archive_of({{"opt/rocm/lib/x", "library"}})}));
  EXPECT_EQ(contents_of(prefix / "usr/bin/cc"), "compiler");
  EXPECT_EQ(contents_of(prefix / "opt/rocm-5/lib/x"), "library");
}

TEST_F(Unpacking, AnEntryThatLeadsOutsideIsRefused) {
  const fs::path victim = temp.write("victim", "untouched");
  const std::vector<std::vector<Member>> cases = {
      {{"../victim", "x"}},
      {{"a/../../victim", "x"}},
      {{"..\\victim", "x"}},
      {{"./C:victim", "x"}},
      {{victim.string(), "x"}},
      {{.name = "up", .link_to = ".."}, {"up/victim", "x"}},
      {{.name = "up", .link_to = temp.path().string()}, {"up/victim", "x"}},
      {{.name = "a/b", .link_to = ".."}, {.name = "a/b/c", .link_to = ".."}, {"c/victim", "x"}},
      {{.name = "same", .hard_link_to = "../victim"}}};
  for (const std::vector<Member>& members : cases) {
    EXPECT_THAT(unpack({archive_of(members)}), FailsWith(ErrorCode::invalid_input, "outside"));
    EXPECT_EQ(contents_of(victim), "untouched");
  }
}

TEST_F(Unpacking, NoMixOfLinksAndFilesWritesOutside) {
  const std::vector<std::string> names = {"a", "b", "a/b", "b/a", "a/b/a", "a/x"};
  const std::vector<std::string> targets = {"",     "",     ".",     "..", "a",  "b",
                                            "../a", "a/..", "../..", "/",  "/a", "/.."};
  std::mt19937 random(2);  // NOLINT(cert-msc51-cpp): the cases must be the same on every run.
  for (int round = 0; round < 200; ++round) {
    std::vector<Member> members(4);
    for (Member& member : members) {
      member = {.name = names[random() % names.size()],
                .link_to = targets[random() % targets.size()]};
    }
    const Result<> result = unpack({archive_of(members)});
    ASSERT_TRUE(result || result.failed_with(ErrorCode::invalid_input)) << result;
    ASSERT_THAT(*platform::list_folder(temp.path()),
                testing::ElementsAre(temp / "archive", prefix));
  }
}

TEST_F(Unpacking, ClashingEntriesAreRefusedByName) {
  EXPECT_THAT(unpack({archive_of({{"a", "x"}, {"a/b", "x"}})}),
              FailsWith(ErrorCode::invalid_input, "`a` is both"));
  EXPECT_THAT(unpack({archive_of({{"a/b", "x"}, {.name = "a", .link_to = "c"}})}),
              FailsWith(ErrorCode::invalid_input, "`a` would replace a folder"));
  EXPECT_THAT(unpack({archive_of({{.name = "a", .link_to = "a"}, {"a/b", "x"}})}),
              FailsWith(ErrorCode::invalid_input, "loop"));
}

TEST_F(Unpacking, TheLimitCoversAllArchivesTogether) {
  const std::string bytes = archive_of({{"a", std::string(600, 'x')}}, "zip");
  EXPECT_TRUE(unpack({bytes}, {.bytes = 600, .entries = 1}));
  EXPECT_THAT(unpack({bytes, bytes}, {.bytes = 1000, .entries = 9}),
              FailsWith(ErrorCode::invalid_input, "more than 1000 B"));
  EXPECT_THAT(unpack({bytes, bytes}, {.bytes = 9000, .entries = 1}),
              FailsWith(ErrorCode::invalid_input, "1 entries"));
}

TEST_F(Unpacking, WhatIsNotAWholeArchiveIsRefused) {
  const std::string whole = test::deb_of({{"a", std::string(9000, 'x')}});
  for (const std::string& bytes :
       {std::string(), std::string("<html>Sign in</html>"), whole.substr(0, whole.size() - 60)}) {
    EXPECT_THAT(unpack({bytes}), FailsWith(ErrorCode::invalid_input, "not a readable archive"));
  }
}

}  // namespace
}  // namespace kernelfarm::sdk
