#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/sdk/store.hpp"

#include "archives.hpp"
#include "registry.hpp"
#include "repairs.hpp"

namespace kernelfarm::sdk {
namespace {

class Repairs : public testing::Test {
 protected:
  Result<Installed> install(const std::vector<test::Member>& members) {
    const fs::path file = temp.write("toy.tar", test::archive_of(members));
    toy.archives = {{.url = file.string(), .sha256 = *platform::sha256_of_file(file)}};
    return store.provide(toy, [&](std::string_view bytes) { log += bytes; }, {});
  }

  std::string output_of(std::vector<std::string> arguments) {
    const platform::Captured done =
        test::must(platform::capture({.arguments = std::move(arguments),
                                      .directory = temp.path(),
                                      .environment = platform::minimal_environment()}));
    EXPECT_TRUE(done.exit.succeeded()) << done.error;
    return done.output;
  }

  test::TempFolder temp;
  Store store = test::must(Store::open(temp / "sdks"));
  protocol::Sdk toy{.name = "toy", .version = "1", .platform = "linux-amd64", .root = "opt"};
  std::string log;
};

TEST_F(Repairs, AProgramFindsItsLibraryThroughARelativeRpath) {
  temp.write("toy.c", "int toy(void) { return 0; }");
  temp.write("main.c", "int toy(void); int main(void) { return toy(); }");
  output_of({"sh", "-c", "cc -shared -fPIC toy.c -o libtoy.so && cc main.c -L. -ltoy -o tool"});
  toy.rpaths = {{"opt/bin/*", "opt/lib:{root}/lib64:$ORIGIN:/usr/lib"}};
  const Installed installed =
      test::must(install({{"opt/bin/tool", test::contents_of(temp / "tool"), 0555},
                          {"opt/bin/script", "#!/bin/sh\n", 0755},
                          {"opt/lib/libtoy.so", test::contents_of(temp / "libtoy.so")}}));
  const std::string tool = (installed.root / "bin/tool").string();
  EXPECT_EQ(output_of({tool}), "");
  EXPECT_EQ(output_of({"patchelf", "--print-rpath", tool}),
            "$ORIGIN/../lib:$ORIGIN/../lib64:$ORIGIN:/usr/lib\n");
}

TEST_F(Repairs, APatternThatMatchesNoProgramIsRefused) {
  toy.rpaths = {{"opt/*", "lib"}};
  EXPECT_THAT(install({{"opt/text", "x"}}),
              test::FailsWith(ErrorCode::invalid_input, "`opt/*` matches no ELF"));
}

TEST_F(Repairs, ACommandSeesTheFinalFolders) {
  toy.post_install = {{"sh", "-c", R"(echo "$0 $1" > opt/places)", "{prefix}", "{root}/{version}"}};
  const Installed installed = test::must(install({{"opt/"}}));
  EXPECT_EQ(test::contents_of(installed.root / "places"),
            fmt::format("{} {}/1\n", installed.prefix.string(), installed.root.string()));
}

TEST_F(Repairs, AFailedCommandLeavesNothingInstalled) {
  toy.post_install = {{"sh", "-c", "echo $((6 * 7)) faults; exit 3"}};
  EXPECT_THAT(install({{"opt/"}}), test::FailsWith(ErrorCode::invalid_input, "code 3"));
  EXPECT_THAT(log, testing::HasSubstr("42 faults"));
  EXPECT_THAT(store.installed(), testing::IsEmpty());
  EXPECT_FALSE(fs::exists(Registry(temp / "sdks").home_of(toy)));
}

TEST_F(Repairs, AnSdkMaySetItsOwnSizeLimit) {
  toy.unpack_limit_bytes = 3;
  EXPECT_THAT(install({{"opt/a", "four"}}),
              test::FailsWith(ErrorCode::invalid_input, "more than 3 B"));
}

TEST_F(Repairs, EachEntersTheDigest) {
  std::vector<protocol::Sdk> others(5, toy);
  others[0].rpaths = {{"a", "b"}};
  others[1].post_install = {{"a", "b"}};
  others[2].post_install = {{"a"}, {"b"}};
  others[3].unpack_limit_bytes = 1;
  std::set<std::string> digests;
  for (const protocol::Sdk& other : others) {
    digests.insert(content_digest(other));
  }
  EXPECT_EQ(digests.size(), others.size());
}

}  // namespace
}  // namespace kernelfarm::sdk
