#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include "kernelfarm/config/config.hpp"

#include "support/support.hpp"

namespace kernelfarm::config {
namespace {

class Pools : public testing::Test {
 protected:
  /// Two pools with what is required, the second with `more` on line 5.
  Result<Config> load_with(std::string_view more) {
    const std::string_view least =
        "{max_workers: 4, cores: 8, output_folder: /out, coordinator_urls: ['https://farm/']}";
    return load(folder.write(
        "farm.yaml",
        fmt::format("pools:\n  zeta: &least {}\n  alpha:\n    <<: *least\n    {}\n", least, more)));
  }

  test::TempFolder folder;
};

TEST_F(Pools, KeepTheirOrderAndHaveDefaults) {
  const auto pools = test::must(load_with("memory: 2 GiB")).pools;
  ASSERT_EQ(pools.size(), 2U);
  EXPECT_EQ(pools[0].name, "zeta");
  EXPECT_EQ(pools[0].memory_bytes, std::nullopt);
  EXPECT_EQ(pools[0].working_time(), std::chrono::minutes(57));
  EXPECT_THAT(pools[0].coordinator_urls, testing::ElementsAre("https://farm"));
  EXPECT_EQ(pools[1].memory_bytes, 2 * gibibyte);
}

TEST_F(Pools, AMistakeIsRefusedWithItsRemedy) {
  for (const auto& [line, complaint] : {
           std::pair{"partion: gpu", "farm.yaml:5: unknown key"},
           {"cores: 0", "from 1 to 4096"},
           {"max_workers: many", "from 0 to 1000"},
           {"memory: 64", "with its unit"},
           {"time_limit: 90s", "whole minutes"},
           {"time_limit: 3m", "two minutes below"},
           {"platform: windows-amd64", "linux-amd64"},
           {"sbatch_options: [--time=5]", "`time_limit`"},
           {"sbatch_options: [--job-name=mine]", "Leave it out"},
           {"sbatch_options: [-p gpu]", "`--name=value`"},
           {"sbatch_options: [--qos high]", "`--name=value`"},
           {"worker_options: [--token-file=/mine]", "cannot pass `--token-file`"},
           {R"(setup: ["one\ntwo"])", "one line"},
           {"scratch_folder: $TMPDIR", "as the nodes see it"},
           {"output_folder: /out/%j", "pattern"},
           {"coordinator_urls: []", "is empty"},
           {"coordinator_urls: [farm]", "https://HOST"},
       }) {
    EXPECT_THAT(load_with(line), test::FailsWith(ErrorCode::invalid_input, complaint)) << line;
  }
}

}  // namespace
}  // namespace kernelfarm::config
