#include "grammar/dispatch.hpp"

#include <random>

#include "kernelfarm/base/text.hpp"

#include "replies.hpp"
#include "screen.hpp"
#include "shared_options.hpp"
#include "support/support.hpp"

namespace kernelfarm::cli {
namespace {

using testing::HasSubstr;

class Dispatch : public testing::Test {
 protected:
  ExitCode type(const std::string& line, const platform::Environment& environment = {}) {
    job = {};
    farm = {};
    output = {};
    errors = {};
    const Command start{.name = "start",
                        .summary = "Start a job",
                        .examples = {"job start --track-id vexp compile-gpu"},
                        .options = job.options() + farm.options(),
                        .action = [](Console& console) {
                          console.print_log("a log\n");
                          console.report(VersionReply{"1"}, "started\n");
                          return Result<ExitCode>(ExitCode::success);
                        }};
    const Command top{.name = "kernelfarm", .commands = {{.name = "job", .commands = {start}}}};
    return dispatch(top, split(line, ' '), environment, output.outlet(), errors.outlet());
  }

  std::string refusal_of(const std::string& line) {
    EXPECT_EQ(type(line), ExitCode::bad_input) << line;
    EXPECT_EQ(output.text, "");
    return errors.text;
  }

  JobFlags job;
  FarmFlags farm;
  Screen output;
  Screen errors;
};

TEST_F(Dispatch, FlagsFillTheirFieldsInAnyOrderAndEitherSpelling) {
  ASSERT_EQ(type("job start --needs-gpu-binaries compile-gpu --patch-id=010 --track-id vexp"),
            ExitCode::success)
      << errors.text;
  EXPECT_EQ(job.request.track_id, "vexp");
  EXPECT_EQ(job.request.patch_id, 10);
  EXPECT_TRUE(job.request.needs_gpu_binaries);
  EXPECT_EQ(job.request.service_env_id, "LOCAL");
  EXPECT_EQ(output.text, "a log\nstarted\n");
}

TEST_F(Dispatch, AFlagWinsOverItsVariable) {
  const platform::Environment environment{{"KERNELFARM_URL", "http://variable\r\n"}};
  type("job start --track-id a compile-gpu", environment);
  EXPECT_EQ(farm.coordinator, "http://variable");
  type("job start --track-id a compile-gpu --coordinator http://flag", environment);
  EXPECT_EQ(farm.coordinator, "http://flag");
}

TEST_F(Dispatch, AMisspellingGetsTheNearestRightWord) {
  EXPECT_THAT(refusal_of("jbo start"), HasSubstr("Did you mean `job`?"));
  EXPECT_THAT(refusal_of("job strat"), HasSubstr("Did you mean `start`?"));
  EXPECT_THAT(refusal_of("--verison"), HasSubstr("Did you mean `--version`?"));
  EXPECT_THAT(refusal_of("job start --service-end-id PROD compile-gpu"),
              HasSubstr("Did you mean `--service-env-id`?"));
  EXPECT_THAT(refusal_of("job start --track=a"), HasSubstr("Did you mean `--track-id`?"));
  EXPECT_THAT(refusal_of("job start --track-id a compile-cpu"),
              HasSubstr("Did you mean `compile-gpu`?"));
}

TEST_F(Dispatch, BadUsageSaysWhatIsWrong) {
  EXPECT_THAT(refusal_of("job"), HasSubstr("needs a command"));
  EXPECT_THAT(refusal_of("job start compile-gpu"), HasSubstr("`--track-id NAME` is missing"));
  EXPECT_THAT(refusal_of("job start --track-id a"), HasSubstr("Add `compile-gpu`."));
  EXPECT_THAT(refusal_of("job start --track-id"), HasSubstr("`--track-id` needs a value"));
  EXPECT_THAT(refusal_of("job start --track-id --patch-id 1 compile-gpu"),
              HasSubstr("`--track-id` needs a value"));
  EXPECT_THAT(refusal_of("job start --track-id a --track-id b"), HasSubstr("given twice"));
  EXPECT_THAT(refusal_of("job start --track-id a compile-gpu now"), HasSubstr("argument `now`"));
  EXPECT_THAT(refusal_of("job start --json=yes"), HasSubstr("`--json` takes no value"));
  for (const std::string number : {"0", "-3", "1.5", "12x", "99999999999999999999"}) {
    EXPECT_THAT(refusal_of("job start --track-id a compile-gpu --patch-id " + number),
                HasSubstr("a whole number of 1 or more"));
  }
}

TEST_F(Dispatch, HelpShowsUsageDefaultsAndExamples) {
  ASSERT_EQ(type("job start --help"), ExitCode::success);
  EXPECT_THAT(output.text, HasSubstr("kernelfarm job start --track-id NAME [OPTIONS] compile-gpu"));
  EXPECT_THAT(output.text, HasSubstr("LOCAL)"));
  EXPECT_THAT(output.text, HasSubstr("kernelfarm job start --track-id vexp compile-gpu"));
}

TEST_F(Dispatch, JsonMovesTheLogToStandardError) {
  ASSERT_EQ(type("job --json start --track-id a compile-gpu"), ExitCode::success);
  EXPECT_EQ(test::must(protocol::from_json<VersionReply>(output.text)).version, "1");
  EXPECT_EQ(errors.text, "a log\n");
}

TEST_F(Dispatch, AnyWordsAfterJsonGiveExactlyOneValue) {
  const auto words = split("--track-id a compile-gpu --patch-id -1 -- - --= -x -h \xff [a,b]", ' ');
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  for (int round = 0; round < 300; ++round) {
    std::string line = "job start --json";
    for (auto count = random() % 6; count > 0; --count) {
      line += " " + words[random() % words.size()];
    }
    const ExitCode code = type(line);
    const auto reply = protocol::from_json<protocol::ErrorReply>(output.text);
    ASSERT_TRUE(reply) << line;
    EXPECT_EQ(code, reply->error.message.empty() ? ExitCode::success : ExitCode::bad_input) << line;
  }
}

}  // namespace
}  // namespace kernelfarm::cli
