#include "kernelfarm/sdk/store.hpp"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/net/server.hpp"
#include "kernelfarm/platform/folder.hpp"

#include "archives.hpp"

namespace kernelfarm::sdk {
namespace {

using protocol::SdkVersion;
using test::contents_of;
using test::FailsWith;
using test::must;
using testing::ElementsAre;
using testing::IsEmpty;

class SdkStore : public testing::Test {
 protected:
  protocol::Archive archive_with(const std::string& compiler) {
    const std::string bytes = test::archive_of({{"usr/bin/hipcc", compiler, 0755}});
    return {.url = temp.write(compiler + ".tar", bytes).string(), .sha256 = sha256(bytes)};
  }

  Result<Installed> provide(const std::stop_token& stop = {}) {
    return store.provide(hip, [&](std::string_view line) { log += line; }, stop);
  }

  void expect_nothing_installed() {
    EXPECT_THAT(store.installed(), IsEmpty());
    EXPECT_THAT(must(platform::list_folder(folder / "staging")), IsEmpty());
    EXPECT_THAT(must(platform::list_folder(folder)),
                ElementsAre(folder / "format", folder / "locks", folder / "staging"));
  }

  test::TempFolder temp;
  fs::path folder = temp / "sdks";
  Store store = must(Store::open(folder));
  protocol::Sdk hip{.name = "hip",
                    .version = "5.7",
                    .platform = "linux-amd64",
                    .archives = {archive_with("first")},
                    .root = "usr",
                    .probe = {.enabled = false}};
  std::string log;
};

TEST_F(SdkStore, UnpacksInOrderAndMakesTheDeclaredLinks) {
  hip.archives.push_back(archive_with("second"));
  hip.links = {{"usr/tools/cc", "../bin/hipcc"}};
  EXPECT_EQ(contents_of(must(provide()).root / "tools/cc"), "second");
  EXPECT_THAT(store.installed(), ElementsAre(SdkVersion{"hip", "5.7"}));
  EXPECT_THAT(log, testing::HasSubstr("unpacking second.tar (2 of 2)"));
}

TEST_F(SdkStore, ReusesAnSdkWhoseAddressOrVariablesChanged) {
  const Installed first = must(provide());
  hip.archives[0] = {.url = (temp / "gone").string(), .sha256 = to_upper(hip.archives[0].sha256)};
  hip.env = {{"NEW", "1"}};
  store = must(Store::open(folder));
  const Installed second = must(provide());
  EXPECT_EQ(second.root, first.root);
  EXPECT_EQ(second.digest, first.digest);
  EXPECT_EQ(second.sdk.env, hip.env);
}

TEST_F(SdkStore, InstallsChangedContentBesideTheOld) {
  const Installed first = must(provide());
  hip.archives = {archive_with("second")};
  const Installed second = must(provide());
  hip.links = {{"bin", "usr/bin"}};
  EXPECT_EQ(contents_of(first.root / "bin/hipcc"), "first");
  EXPECT_EQ(contents_of(second.root / "bin/hipcc"), "second");
  EXPECT_NE(second.digest, first.digest);
  EXPECT_NE(must(provide()).digest, second.digest);
  EXPECT_THAT(store.installed(), ElementsAre(SdkVersion{"hip", "5.7"}));
}

TEST_F(SdkStore, AWrongChecksumNamesBothDigestsAndInstallsNothing) {
  hip.archives.push_back({.url = temp.write("bad", "x").string(), .sha256 = sha256("y")});
  EXPECT_THAT(provide(), testing::AllOf(FailsWith(ErrorCode::corrupt, sha256("x")),
                                        FailsWith(ErrorCode::corrupt, sha256("y"))));
  EXPECT_THAT(log, testing::Not(testing::HasSubstr("unpacking")));
  expect_nothing_installed();
}

TEST_F(SdkStore, AWrongDescriptionInstallsNothing) {
  hip.root = "user";
  EXPECT_THAT(provide(), FailsWith(ErrorCode::invalid_input, "`usr`"));
  hip.links = {{"../out", "usr"}};
  EXPECT_THAT(provide(), FailsWith(ErrorCode::invalid_input, "outside"));
  hip.archives[0].url = (temp / "gone.zip").string();
  EXPECT_THAT(provide(), FailsWith(ErrorCode::not_found, "gone.zip"));
  hip.version = "../5.7";
  EXPECT_THAT(provide(), FailsWith(ErrorCode::invalid_input, "SDK version"));
  expect_nothing_installed();
}

TEST_F(SdkStore, AStopInstallsNothing) {
  std::stop_source stop;
  const auto stop_at_unpacking = [&](std::string_view line) {
    if (contains(line, "unpacking")) stop.request_stop();
  };
  EXPECT_THAT(store.provide(hip, stop_at_unpacking, stop.get_token()),
              FailsWith(ErrorCode::cancelled, "hip 5.7"));
  expect_nothing_installed();
}

TEST_F(SdkStore, HealsWhatAKilledInstallLeft) {
  const Installed first = must(provide());
  fs::remove_all(folder / "registered");
  temp.write(first.root / "bin/hipcc", "half");
  temp.write(folder / "staging" / first.digest.substr(0, 8) / "0", std::string(99'999, 'x'));
  temp.write(folder / "staging/another/sdk/file", "half");
  EXPECT_THAT(store.installed(), IsEmpty());
  EXPECT_EQ(contents_of(must(provide()).root / "bin/hipcc"), "first");
  EXPECT_THAT(must(platform::list_folder(folder / "staging")), IsEmpty());
}

TEST_F(SdkStore, InstallsAgainWhatSomebodyDeleted) {
  fs::remove_all(must(provide()).root.parent_path());
  EXPECT_THAT(store.installed(), IsEmpty());
  EXPECT_EQ(contents_of(must(provide()).root / "bin/hipcc"), "first");
}

TEST_F(SdkStore, CallersAtOnceFetchFromTheFarmOnce) {
  constexpr int callers = 3;
  const std::string bytes = contents_of(hip.archives[0].url);
  hip.archives[0].url.clear();
  std::atomic<int> fetches = 0;
  std::atomic<int> waiting = 0;
  store = must(Store::open(folder, [&](const auto&, const ByteSink& sink, const auto&) {
    ++fetches;
    EXPECT_TRUE(test::eventually([&] { return waiting == callers - 1; }));
    return sink(bytes);
  }));
  const auto count_waiting = [&](std::string_view line) {
    if (contains(line, "waiting")) ++waiting;
  };
  std::vector<std::jthread> threads(callers);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { EXPECT_TRUE(store.provide(hip, count_waiting, {})); });
  }
  threads.clear();
  EXPECT_EQ(fetches, 1);
}

TEST_F(SdkStore, DownloadsAUrlAndKeepsItsQueryOutOfTheLog) {
  const std::string bytes = contents_of(hip.archives[0].url);
  const auto server = must(net::Server::start(
      {.handle = [&](const net::Request&) -> net::Reply { return net::Response{.body = bytes}; }}));
  hip.archives[0].url = server->url() + "/hip.tar?key=secret";
  EXPECT_EQ(contents_of(must(provide()).root / "bin/hipcc"), "first");
  EXPECT_THAT(log, testing::HasSubstr("fetching hip.tar (1 of 1)"));
}

TEST_F(SdkStore, UsesAPathInPlaceWhileItIsThere) {
  hip = {.name = "hip",
         .version = "5.7",
         .path = (temp / "rocm/").string(),
         .probe = {.enabled = false}};
  EXPECT_THAT(provide(), FailsWith(ErrorCode::not_found, "rocm"));
  temp.write("rocm/bin/hipcc", "theirs");
  EXPECT_EQ(must(provide()).root.string(), (temp / "rocm").string());
  EXPECT_THAT(store.installed(), ElementsAre(SdkVersion{"hip", "5.7"}));
  fs::remove_all(temp / "rocm");
  EXPECT_THAT(store.installed(), IsEmpty());
  EXPECT_THAT(provide(), FailsWith(ErrorCode::not_found, "rocm"));
}

TEST_F(SdkStore, RemovesAnSdkOnlyOnceItsLastUserHasLetGo) {
  Installed first = must(provide());
  Installed second = must(provide());
  const Store other = must(Store::open(folder));
  ASSERT_EQ(other.list().size(), 1U);
  EXPECT_EQ(other.list().front().size, std::string("first").size());

  first.pin.reset();
  EXPECT_THAT(other.remove(hip), FailsWith(ErrorCode::conflict, "in use"));
  second.pin.reset();
  EXPECT_TRUE(other.remove(hip).ok());
  EXPECT_THAT(other.installed(), IsEmpty());
  EXPECT_FALSE(fs::exists(second.root));
  EXPECT_THAT(must(platform::list_folder(folder / "staging")), IsEmpty());
}

TEST_F(SdkStore, VerifyingNamesWhatHasChangedOrGoneSinceTheInstall) {
  const auto verify = [&] { return store.verify(hip, [](std::string_view) {}, {}); };
  EXPECT_THAT(verify(), FailsWith(ErrorCode::not_found, "not installed"));
  const fs::path compiler = must(provide()).root / "bin/hipcc";
  EXPECT_THAT(must(verify()), IsEmpty());
  temp.write(compiler, "fir5t");
  EXPECT_THAT(must(verify()), ElementsAre("usr/bin/hipcc has changed"));
  fs::remove(compiler);
  EXPECT_THAT(must(verify()), ElementsAre("usr/bin/hipcc is missing"));
}

TEST_F(SdkStore, InstallsNothingThatFailsItsProbe) {
  hip.name = "optix";
  hip.probe.enabled = true;
  EXPECT_THAT(provide(), FailsWith(ErrorCode::invalid_input, "include/optix.h"));
  expect_nothing_installed();
}

TEST_F(SdkStore, RefusesANewerReleasesFolder) {
  temp.write(folder / "format", "99");
  EXPECT_THAT(Store::open(folder), FailsWith(ErrorCode::incompatible, "SDK store"));
}

}  // namespace
}  // namespace kernelfarm::sdk
