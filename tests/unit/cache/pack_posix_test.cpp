#include <string>

#include "packing.hpp"
#include "places.hpp"

namespace kernelfarm::cache {
namespace {

TEST_F(Packing, InputsKeepTheWayToEachFile) {
  folder.write("source/util/x.h", "x");
  folder.write("source/kernel/unused.h", "");
  folder.write("source/deep/real/y.h", "y");
  folder.write("source/deep/z.h", "z");
  folder.write("elsewhere/w.h", "w");
  fs::create_directories(at("build/empty"));
  fs::create_symlink("../source/deep/real", at("build/link"));
  fs::create_symlink("../elsewhere/w.h", at("source/w.h"));
  const auto ways = {"source/kernel/../util/x.h", "build/link/y.h", "build/link/../z.h",
                     "source/w.h", "build/empty/"};
  const auto visit = [&] {
    Places places(surroundings);
    for (const char* way : ways)
      test::must(places.follow(at(way)));
    return places.visited();
  };
  const auto inputs = visit();
  const std::string pack = inputs_of({.inputs = inputs});

  clear_project();
  folder.write("source/util/x.h", "a longer, stale text");
  test::must(unpack_inputs(from(pack), surroundings));
  EXPECT_EQ(visit(), inputs);
  EXPECT_EQ(inputs_of({.inputs = inputs}), pack);
  EXPECT_EQ(test::contents_of(at("source/kernel/../util/x.h")), "x");
  EXPECT_EQ(test::contents_of(at("build/link/../z.h")), "z");
  EXPECT_FALSE(fs::exists(at("source/kernel/unused.h")));
}

TEST_F(Packing, InputsAreNotWrittenThroughALinkThatLeavesTheProject) {
  folder.write("source/sub/a.h", "packed");
  const std::string pack = inputs_of({.inputs = {at("source/sub/a.h")}});
  folder.write("elsewhere/a.h", "kept");
  fs::remove_all(at("source/sub"));
  fs::create_symlink(at("elsewhere"), at("source/sub"));
  EXPECT_TRUE(unpack_inputs(from(pack), surroundings).failed_with(ErrorCode::forbidden));
  EXPECT_EQ(test::contents_of(at("elsewhere/a.h")), "kept");
}

TEST_F(Packing, ALinkOutOfAnSdkLeadsToAFileThatCounts) {
  folder.write("sdk/a.h", "");
  fs::create_symlink(folder.write("elsewhere/b.h", ""), at("sdk/b.h"));
  surroundings.sdks = {{.name = "hip", .prefix = at("sdk"), .digest = "1"}};
  Places places(surroundings);
  EXPECT_TRUE(places.in_marked_sdk(test::must(places.follow(at("sdk/a.h")))));
  EXPECT_FALSE(places.in_marked_sdk(test::must(places.follow(at("sdk/b.h")))));
  EXPECT_FALSE(places.in_marked_sdk(test::must(places.follow(at("sdk/../elsewhere/b.h")))));
}

TEST_F(Packing, ALinkLeadsElsewhereEvenIfItDanglesOrOnlyItsCaseDiffers) {
  folder.write("source/a.h", "");
  fs::create_symlink("a.h", at("source/A.h"));
  fs::create_symlink("absent.h", at("source/dangling.h"));
  EXPECT_TRUE(leads_elsewhere(at("source/A.h")));
  EXPECT_TRUE(leads_elsewhere(at("source/dangling.h")));
  EXPECT_FALSE(leads_elsewhere(at("source/a.h")));
}

TEST_F(Packing, AnOutputStaysExecutable) {
  const fs::path output = folder.write("build/k.hsaco", "code");
  fs::permissions(output, fs::perms::owner_exec, fs::perm_options::add);
  const Fingerprint compile{.outputs = {output.string()}};
  const std::string pack = result_of(compile);
  clear_project();
  test::must(unpack_result(from(pack), compile));
  EXPECT_NE(fs::status(output).permissions() & fs::perms::owner_exec, fs::perms::none);
}

}  // namespace
}  // namespace kernelfarm::cache
