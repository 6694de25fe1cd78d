#include <fstream>
#include <thread>

#include "kernelfarm/platform/folder.hpp"
#include "kernelfarm/platform/path.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform {
namespace {

class WindowsFiles : public ::testing::Test {
 protected:
  test::TempFolder temp;
};

TEST_F(WindowsFiles, MayHavePathsOver260Characters) {
  const fs::path deep = temp / "top" / std::string(200, 'a') / (std::string(200, 'b') + "é中");
  test::must(write_file(deep / "file", "bytes", Access::owner_only));
  EXPECT_EQ(test::must(read_file(deep / "file")), "bytes");
  EXPECT_THAT(test::must(list_folder(deep)), testing::ElementsAre(deep / "file"));
  test::must(remove_tree(temp / "top"));
  EXPECT_THAT(test::must(list_folder(temp.path())), testing::IsEmpty());
}

TEST_F(WindowsFiles, HaveUtf8Names) {
  EXPECT_EQ(fs::path("é中").native(), L"\u00e9\u4e2d");
  EXPECT_EQ(fs::path("é中").string(), "é中");
}

TEST_F(WindowsFiles, OnAShareKeepItsName) {
  std::error_code reason;
  const std::string expected = R"(\\host\sdks\hip)";
  EXPECT_EQ(normal_path(absolute_path("//host/sdks/x/../hip", reason)).string(), expected);
}

TEST_F(WindowsFiles, AreReplacedEvenIfReadOnly) {
  fs::permissions(temp.write("file", "old"), fs::perms::owner_read);
  test::must(write_file(temp / "file", "new"));
  EXPECT_EQ(test::contents_of(temp / "file"), "new");
}

TEST_F(WindowsFiles, AreRemovedOnceTheirHolderLetsGo) {
  const fs::path other = temp.write("tree/a", "");
  std::ifstream holder(temp.write("tree/b", ""));
  const std::jthread releaser([&] {
    test::eventually([&] { return !fs::exists(other); });
    holder.close();
  });
  EXPECT_TRUE(remove_tree(temp / "tree"));
}

TEST_F(WindowsFiles, AreReachedThroughLinksAfterTheirFolderIsRenamed) {
  temp.write("staged/targets/lib/a.lib", "library");
  test::must(create_link("a.lib", temp / "staged/targets/lib/b.lib"));
  test::must(create_link("targets/lib", temp / "staged/lib64"));
  test::must(create_link(".", temp / "staged/targets/itself"));
  test::must(create_link("absent", temp / "staged/dangling"));
  test::must(platform::rename(temp / "staged", temp / "final"));
  EXPECT_EQ(test::contents_of(temp / "final/lib64/b.lib"), "library");
  EXPECT_EQ(test::contents_of(temp / "final/targets/itself/lib/a.lib"), "library");
}

}  // namespace
}  // namespace kernelfarm::platform
