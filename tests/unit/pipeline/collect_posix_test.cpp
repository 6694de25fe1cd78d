#include "artifacts/collect.hpp"
#include "support/support.hpp"

namespace kernelfarm::pipeline {
namespace {

using testing::ElementsAre;
using testing::Field;

TEST(Collect, SortsMatchesAndNamesThePatternsWithNone) {
  test::TempFolder folder;
  folder.write("build/z.fatbin", "z");
  folder.write("build/amd/a é.fatbin", "a");
  folder.write("build/CMakeFiles/3.25.1/CompilerIdCUDA/tmp/a.sm_52.cubin", "probe");
  const Outputs outputs =
      test::must(find_outputs(folder / "build", {"**/*.fatbin", "z.*", "**/*.cubin"}));
  EXPECT_THAT(outputs.files, ElementsAre(Field(&Output::path, "amd/a é.fatbin"),
                                         Field(&Output::path, "z.fatbin")));
  EXPECT_THAT(outputs.unmatched_patterns, ElementsAre("**/*.cubin"));
}

TEST(Collect, FollowsLinksOnlyWithinTheBuildFolder) {
  test::TempFolder folder;
  const fs::path outside = folder.write("build-other/private.bin", "private");
  folder.write("build/real", "kernel");
  fs::create_symlink("real", folder / "build/alias.bin");
  fs::create_symlink("nothing", folder / "build/dangling.bin");
  fs::create_symlink(outside, folder / "build/out.bin");
  fs::create_directory_symlink(outside.parent_path(), folder / "build/way-out");

  const Outputs outputs = test::must(find_outputs(folder / "build", {"**/*.bin"}));
  ASSERT_THAT(outputs.files, ElementsAre(Field(&Output::path, "alias.bin")));
  EXPECT_EQ(outputs.files[0].file.filename(), "real");
  EXPECT_THAT(outputs.left_out, ElementsAre("dangling.bin", "out.bin"));
}

TEST(Collect, TakesNothingFromABuildFolderThatBecameALink) {
  test::TempFolder folder;
  fs::create_directory_symlink(folder.write("other/a.bin", "a").parent_path(), folder / "build");
  EXPECT_TRUE(test::must(find_outputs(folder / "build", {"*.bin"})).files.empty());
}

TEST(Collect, RefusesMoreFilesThanItsLimit) {
  test::TempFolder folder;
  folder.write("build/a", "a");
  folder.write("build/b", "b");
  EXPECT_TRUE(find_outputs(folder / "build", {"*"}, 2).ok());
  EXPECT_THAT(find_outputs(folder / "build", {"*"}, 1),
              test::FailsWith(ErrorCode::too_large, "more than 1"));
}

}  // namespace
}  // namespace kernelfarm::pipeline
