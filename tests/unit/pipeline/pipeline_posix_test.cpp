#include <cstdint>
#include <functional>
#include <sstream>
#include <stop_token>
#include <string>
#include <vector>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/pipeline/pipeline.hpp"

#include "support/cmake_project.hpp"

namespace kernelfarm::pipeline {
namespace {

using protocol::Category;
using protocol::JobState;
using testing::HasSubstr;

struct Pipeline : testing::Test, Sink {
  void log(std::string_view bytes) override { logged += bytes; }
  void report(const protocol::Report& report) override {
    if (stop_when && stop_when(report)) stop.request_stop();
  }
  Result<> artifact(const protocol::Artifact&, const fs::path& file) override {
    collected.push_back(test::contents_of(file));
    return {};
  }

  protocol::Outcome run_job(const protocol::Plan& plan) {
    logged.clear();
    return run(plan, machine, *this, stop.get_token());
  }

  [[nodiscard]] std::string log_line(const protocol::Failure& failure) const {
    std::istringstream lines(logged);
    std::string line;
    for (std::int64_t number = 0; number < failure.log_line.value_or(0); ++number) {
      std::getline(lines, line);
    }
    return line;
  }

  test::CMakeProject project;
  test::TempFolder data;
  Machine machine = test::must(open_machine(data.path(), 2));
  std::stop_source stop;
  std::function<bool(const protocol::Report&)> stop_when;
  std::string logged;
  std::vector<std::string> collected;
};

std::string step_states(const protocol::Outcome& outcome) {
  std::vector<std::string> states;
  states.reserve(outcome.report.steps.size());
  for (const protocol::Step& step : outcome.report.steps) {
    states.emplace_back(name_of(step.state));
  }
  return join(states, " ");
}

TEST_F(Pipeline, BuildsACommitAndCollectsItsArtifacts) {
  protocol::Plan plan = project.commit(R"(rule(k.bin "printf $FLAVOUR > k.bin"))");
  plan.track.artifacts = {"*.bin"};
  plan.track.env = {{"FLAVOUR", "fast"}};
  const protocol::Outcome outcome = run_job(plan);

  ASSERT_EQ(outcome.state, JobState::succeeded) << logged;
  EXPECT_EQ(step_states(outcome), "succeeded succeeded succeeded succeeded succeeded");
  EXPECT_EQ(outcome.report.summary.category, Category::none);
  EXPECT_EQ(outcome.report.commit_id.value_or("").size(), 40U);
  EXPECT_EQ(outcome.report.progress.value_or(protocol::Progress{}).done, 1);
  EXPECT_EQ(outcome.report.artifacts.at(0).sha256, sha256("fast"));
  EXPECT_THAT(collected, testing::ElementsAre("fast"));
  EXPECT_THAT(logged, testing::StartsWith("==> checkout\n"));
  EXPECT_THAT(logged, HasSubstr("\n==> collect\n"));
}

TEST_F(Pipeline, LeavesNothingOfTheLastBuild) {
  protocol::Plan plan = project.commit(R"(rule(old.bin "touch old.bin"))");
  ASSERT_EQ(run_job(plan).state, JobState::succeeded) << logged;
  plan = project.commit(R"(rule(new.bin "touch new.bin"))");
  plan.track.artifacts = {"*.bin"};
  EXPECT_THAT(run_job(plan).report.artifacts,
              testing::ElementsAre(testing::Field(&protocol::Artifact::path, "new.bin")));
}

TEST_F(Pipeline, ReportsEveryBrokenOutputAtItsLineOfTheLogAndCollectsNothing) {
  protocol::Plan plan = project.commit(R"(
    rule(a.bin "echo 'a.cu:3:1: error: no such type' && exit 1")
    rule(b.bin "echo 'b.cu:4:1: error: no such name' && exit 1")
    rule(c.bin "touch c.bin"))");
  plan.track.artifacts = {"*.bin"};
  const protocol::Outcome outcome = run_job(plan);

  EXPECT_EQ(outcome.state, JobState::failed);
  EXPECT_EQ(step_states(outcome), "succeeded succeeded succeeded failed skipped");
  EXPECT_TRUE(collected.empty());
  ASSERT_EQ(outcome.report.summary.errors.size(), 2U) << logged;
  for (const protocol::Failure& failure : outcome.report.summary.errors) {
    EXPECT_EQ(log_line(failure), failure.message);
  }
}

TEST_F(Pipeline, BlamesTheJobEvenIfItsLogSpeaksOfAFullDisk) {
  const auto plan = project.commit(R"(rule(a "echo 'error: No space left on device' && exit 1"))");
  EXPECT_EQ(run_job(plan).state, JobState::failed);
}

TEST_F(Pipeline, ReportsAnErrorWhileTheBuildRunsAndCanBeCancelled) {
  const protocol::Plan plan = project.commit(R"(
    rule(a "echo 'a.cu:3:1: error: no such type' && exit 1")
    rule(b "sleep 600"))");
  stop_when = [](const protocol::Report& report) { return !report.summary.errors.empty(); };
  const protocol::Outcome outcome = run_job(plan);
  EXPECT_EQ(outcome.state, JobState::cancelled);
  EXPECT_EQ(step_states(outcome), "succeeded succeeded succeeded cancelled skipped");
}

TEST_F(Pipeline, FailsAtTheTracksTimeout) {
  protocol::Plan plan = project.commit(R"(rule(a "sleep 600"))");
  plan.track.timeout_seconds = 1;
  const protocol::Outcome outcome = run_job(plan);
  EXPECT_EQ(outcome.state, JobState::failed);
  EXPECT_EQ(outcome.report.summary.category, Category::timeout);
}

TEST_F(Pipeline, QuotesCMakeWhereItTurnedTheKernelsOff) {
  protocol::Plan plan = project.commit(R"(message(STATUS "HIP not found, disabling WITH_HIP"))");
  plan.track.artifacts = {"**/*.fatbin"};
  protocol::Outcome outcome = run_job(plan);
  EXPECT_EQ(outcome.state, JobState::succeeded);
  EXPECT_THAT(outcome.report.warnings, testing::ElementsAre(HasSubstr("disabling WITH_HIP")));

  plan.request.needs_gpu_binaries = true;
  outcome = run_job(plan);
  EXPECT_EQ(outcome.state, JobState::failed);
  EXPECT_EQ(outcome.report.summary.category, Category::sdk_missing);
  EXPECT_THAT(outcome.report.summary.errors.at(0).message, HasSubstr("disabling WITH_HIP"));

  plan.track.targets = {"kernels"};
  outcome = run_job(plan);
  EXPECT_EQ(step_states(outcome), "succeeded succeeded succeeded failed skipped");
  EXPECT_THAT(outcome.report.summary.errors.at(0).message,
              testing::AllOf(HasSubstr("unknown target"), HasSubstr("disabling WITH_HIP")));
}

TEST_F(Pipeline, FailsAJobThatNeedsBinariesOfATrackWithoutPatterns) {
  protocol::Plan plan = project.commit("");
  plan.request.needs_gpu_binaries = true;
  EXPECT_EQ(run_job(plan).state, JobState::failed);
  EXPECT_THAT(logged, HasSubstr("has no `artifacts`"));
}

TEST_F(Pipeline, SummarisesAndLogsAMissingPatchAndAMissingSdk) {
  protocol::Plan plan = project.commit("");
  plan.track.sdks = {{.name = "hip", .version = "5.7"}};
  protocol::Outcome outcome = run_job(plan);
  EXPECT_EQ(outcome.state, JobState::failed);
  EXPECT_EQ(outcome.report.summary.category, Category::sdk_missing);
  EXPECT_THAT(log_line(outcome.report.summary.errors.at(0)), HasSubstr("5.7"));

  plan.request.patch_id = 9;
  outcome = run_job(plan);
  EXPECT_EQ(outcome.state, JobState::failed);
  EXPECT_EQ(outcome.report.summary.category, Category::checkout_error);
}

TEST_F(Pipeline, BlamesTheFarmForAMissingCMake) {
  protocol::Plan plan = project.commit("");
  plan.track.env = {{"PATH", data.path().string()}};
  const protocol::Outcome outcome = run_job(plan);
  EXPECT_EQ(outcome.state, JobState::errored);
  EXPECT_THAT(outcome.reason.value_or(""), HasSubstr("`cmake`"));
}

TEST_F(Pipeline, KeepsTheGitCredentialOutOfTheLogAndTheSummary) {
  protocol::Plan plan = project.commit(R"(message(FATAL_ERROR "saw t0ps3cret"))");
  plan.git_credential = "builder:t0ps3cret";
  const protocol::Outcome outcome = run_job(plan);
  EXPECT_EQ(outcome.report.summary.category, Category::configure_error);
  EXPECT_THAT(outcome.report.summary.errors.at(0).message, HasSubstr("saw [redacted]"));
  EXPECT_THAT(logged, testing::Not(HasSubstr("t0ps3cret")));
}

}  // namespace
}  // namespace kernelfarm::pipeline
