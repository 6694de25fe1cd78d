#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "kernelfarm/base/text.hpp"

#include "diagnosis.hpp"

namespace kernelfarm::diagnose {
namespace {

std::vector<std::filesystem::path> sample_logs() {
  std::vector<std::filesystem::path> logs;
  for (const auto& entry : std::filesystem::directory_iterator("tests/data/failure-logs")) {
    if (entry.path().extension() == ".log") logs.push_back(entry.path());
  }
  std::sort(logs.begin(), logs.end());
  return logs;
}

void expect_as_labelled(const std::string& log, const nlohmann::json& label) {
  const protocol::Summary summary = summary_of(log);
  EXPECT_EQ(name_of(summary.category), label["category"].get<std::string>());
  ASSERT_EQ(summary.errors.size(), label["root_cause"].is_null() ? 0U : 1U);
  if (summary.errors.empty()) return;

  const protocol::Failure& failure = summary.errors[0];
  EXPECT_THAT(failure.message, testing::HasSubstr(label["root_cause"].get<std::string>()));
  EXPECT_EQ(failure.target.value_or(""),
            join(label["failed_targets"].get<std::vector<std::string>>(), " "));
  EXPECT_EQ(failure.gpu_arch.value_or(""),
            label["gpu_arch"].is_null() ? "" : label["gpu_arch"].get<std::string>());
  EXPECT_NE(failure.hint.value_or(""), "");
}

TEST(Samples, EveryLogGetsItsLabel) {
  const auto logs = sample_logs();
  ASSERT_GE(logs.size(), 31U);
  for (std::filesystem::path path : logs) {
    SCOPED_TRACE(path.string());
    const std::string log = test::contents_of(path);
    expect_as_labelled(log,
                       nlohmann::json::parse(test::contents_of(path.replace_extension(".json"))));
  }
}

TEST(Samples, DamagedLogsGiveValidTextWhereverTheChunksAreCut) {
  std::mt19937 random(2);
  for (const auto& path : sample_logs()) {
    std::string log = test::contents_of(path);
    for (int round = 0; round < 8; ++round) {
      Diagnoser diagnoser;
      for (std::size_t at = 0, size = 0; at < log.size(); at += size) {
        size = 1 + random() % (round == 0 ? 1 : 200);
        diagnoser.feed(log.substr(at, size));
      }
      const std::string text = text_of(diagnoser.summary());
      ASSERT_EQ(text, text_of(summary_of(log))) << path;
      EXPECT_NO_THROW((void)nlohmann::json(text).dump()) << path;
      for (int damage = 0; damage < 10; ++damage) {
        log[random() % log.size()] = static_cast<char>(random());
      }
    }
  }
}

}  // namespace
}  // namespace kernelfarm::diagnose
