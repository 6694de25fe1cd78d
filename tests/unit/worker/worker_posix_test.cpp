#include <stop_token>
#include <string>
#include <thread>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/worker/worker.hpp"

#include "scripted_coordinator.hpp"
#include "spool.hpp"
#include "support/cmake_project.hpp"

namespace kernelfarm::worker {
namespace {

using protocol::JobState;
using State = ScriptedCoordinator::State;
using test::eventually;
using testing::HasSubstr;

struct Worker : testing::Test {
  void start() {
    running = std::jthread([this](const std::stop_token& stop) {
      const Result<> result = run(options, stop);
      EXPECT_TRUE(result.ok()) << result;
    });
  }
  void stop() { running = {}; }

  /// Starts a build that makes `k.bin` once the file `go` appears, and waits until it runs.
  void start_gated_build() {
    protocol::Plan plan = project.commit(R"(rule(k.bin [[
      touch "$GATE/started"
      until [ -e "$GATE/go" ]
      do sleep 0.02
      done
      printf kernel > k.bin]]))");
    plan.track.env = {{"GATE", folder.path().string()}};
    plan.track.artifacts = {"*.bin"};
    coordinator.change([&](State& state) { state.plan = plan; });
    start();
    ASSERT_TRUE(eventually([&] { return fs::exists(folder / "started"); }));
  }

  protocol::Outcome outcome() const {
    EXPECT_TRUE(eventually([&] { return coordinator.state().outcome.has_value(); }));
    return coordinator.state().outcome.value_or(protocol::Outcome{});
  }
  [[nodiscard]] protocol::PresentState present() const {
    return coordinator.state().present.value_or(protocol::PresentState{});
  }
  [[nodiscard]] bool becomes_idle() const {
    return eventually([&] { return !present().session.empty() && present().holding.empty(); });
  }

  test::CMakeProject project;
  test::TempFolder folder;
  fs::path spool = folder / "data/spool/7-1";
  ScriptedCoordinator coordinator;
  Options options{.coordinator_urls = {coordinator.url()},
                  .token_file = folder.write("enrol.token", "enrol-me\r\n"),
                  .data_folder = folder / "data",
                  .name = "lab-01",
                  .no_sandbox = true};
  std::jthread running;
};

TEST_F(Worker, EnrolsOnceAndKeepsItsCredentialPrivate) {
  start();
  ASSERT_TRUE(becomes_idle());
  stop();
  EXPECT_EQ(fs::status(folder / "data/identity/credential").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  const std::string first_session = present().session;
  fs::remove(options.token_file);
  start();
  EXPECT_TRUE(eventually([&] { return present().session != first_session; }));
  EXPECT_EQ(coordinator.state().enrolments, 1);
}

TEST_F(Worker, EnrolsAgainWithACoordinatorThatForgotIt) {
  start();
  ASSERT_TRUE(becomes_idle());
  coordinator.change([](State& state) { state.credential_sha256.clear(); });
  EXPECT_TRUE(eventually([&] { return coordinator.state().enrolments == 2; }));
}

TEST_F(Worker, EndsOnAWrongEnrolmentToken) {
  folder.write("enrol.token", "wrong");
  EXPECT_THAT(run(options, {}), test::FailsWith(ErrorCode::unauthorized, "cannot enrol"));
}

TEST_F(Worker, RefusesADataFolderThatIsInUse) {
  start();
  ASSERT_TRUE(becomes_idle());
  EXPECT_TRUE(run(options, {}).failed_with(ErrorCode::conflict));
}

TEST_F(Worker, DeliversEveryByteOnceAfterLostRepliesAndAnOutage) {
  coordinator.change([](State& state) { state.log_replies_to_lose = 2; });
  start_gated_build();
  ASSERT_TRUE(eventually([&] { return contains(coordinator.state().log, "==> build"); }));
  coordinator.change([](State& state) { state.down = true; });
  folder.write("go", "");
  ASSERT_TRUE(eventually([&] { return fs::exists(spool / "outcome.json"); }));
  const std::string whole_log = test::contents_of(spool / "log");

  coordinator.change([](State& state) { state.down = false; });
  EXPECT_EQ(outcome().state, JobState::succeeded);
  EXPECT_EQ(coordinator.state().log, whole_log);
  EXPECT_EQ(coordinator.state().artifacts[sha256("kernel")], "kernel");
  EXPECT_TRUE(becomes_idle());
  EXPECT_FALSE(fs::exists(spool));
}

TEST_F(Worker, UploadsAFinishedBuildAfterARestart) {
  start_gated_build();
  coordinator.change([](State& state) { state.down = true; });
  folder.write("go", "");
  ASSERT_TRUE(eventually([&] { return fs::exists(spool / "outcome.json"); }));
  stop();
  fs::remove_all(folder / "data/work/main");

  coordinator.change([](State& state) { state.down = false; });
  start();
  EXPECT_EQ(outcome().state, JobState::succeeded);
  EXPECT_EQ(coordinator.state().artifacts[sha256("kernel")], "kernel");
}

TEST_F(Worker, EndsAnAttemptThatACrashInterruptedAsErrored) {
  ASSERT_TRUE(spooled_attempts(spool.parent_path()).ok());
  {
    const auto left = test::must(Spool::open(spool.parent_path(), ScriptedCoordinator::attempt));
    ASSERT_TRUE(left->append_log("last words\n").ok());
    left->set_report({.steps = {{.name = "build", .state = protocol::StepState::running}}});
  }
  start();
  const protocol::Outcome ended = outcome();
  EXPECT_EQ(ended.state, JobState::errored);
  EXPECT_EQ(ended.reason, "the worker restarted");
  EXPECT_EQ(ended.report.steps.at(0).state, protocol::StepState::failed);
  EXPECT_EQ(coordinator.state().log, "last words\n");
}

TEST_F(Worker, EndsAnAttemptWhoseSpoolLostAnArtifactAsErrored) {
  ASSERT_TRUE(spooled_attempts(spool.parent_path()).ok());
  const protocol::Outcome built{.state = JobState::succeeded,
                                .report = {.artifacts = {{.path = "k.bin", .sha256 = sha256("")}}}};
  ASSERT_TRUE(
      test::must(Spool::open(spool.parent_path(), ScriptedCoordinator::attempt))->end(built).ok());
  start();
  EXPECT_EQ(outcome().state, JobState::errored);
  EXPECT_THAT(outcome().reason.value_or(""), HasSubstr("k.bin"));
}

TEST_F(Worker, EndsACancelledBuildAndUploadsItsLog) {
  start_gated_build();
  coordinator.change([](State& state) { state.cancelled = true; });
  EXPECT_EQ(outcome().state, JobState::cancelled);
  EXPECT_THAT(coordinator.state().log, HasSubstr("==> build"));
}

TEST_F(Worker, DropsAnAttemptThatIsNoLongerItsOwn) {
  start_gated_build();
  coordinator.change([](State& state) { state.stale = true; });
  EXPECT_TRUE(becomes_idle());
  EXPECT_FALSE(fs::exists(spool));
}

TEST_F(Worker, HandsItsJobBackWhenItIsStopped) {
  start_gated_build();
  stop();
  EXPECT_EQ(outcome().state, JobState::queued);
  EXPECT_TRUE(present().leaving);
}

TEST_F(Worker, BuildsAnAssignmentOnceHoweverOftenItArrives) {
  protocol::Plan plan = project.commit(R"(rule(a [[echo built >> "$COUNT"]]))");
  plan.track.env = {{"COUNT", (folder / "count").string()}};
  start();
  // The worker has answered the last delivery once the coordinator has withdrawn it.
  while (!coordinator.state().outcome) {
    coordinator.change([&](State& state) { state.plan = plan; });
    ASSERT_TRUE(eventually([&] {
      const State state = coordinator.state();
      return !state.plan || state.outcome;
    }));
  }
  stop();
  EXPECT_EQ(test::contents_of(folder / "count"), "built\n");
}

}  // namespace
}  // namespace kernelfarm::worker
