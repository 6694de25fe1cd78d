#include "kernelfarm/platform/allocation.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform {
namespace {

TEST(Allocation, MemoryPerCoreCountsTheCoresOfThisTask) {
  const Allocation lent = allocation_in(
      {{"SLURM_CPUS_ON_NODE", "8"}, {"SLURM_CPUS_PER_TASK", "4"}, {"SLURM_MEM_PER_CPU", "2048"}});
  EXPECT_EQ(lent.cores, 4);
  EXPECT_EQ(lent.memory_bytes, 8 * gibibyte);
}

TEST(Allocation, MemoryPerNodeIsInMebibytes) {
  const Allocation lent =
      allocation_in({{"SLURM_CPUS_ON_NODE", "8"}, {"SLURM_MEM_PER_NODE", "500"}});
  EXPECT_EQ(lent.cores, 8);
  EXPECT_EQ(lent.memory_bytes, 500 * mebibyte);
}

TEST(Allocation, ZeroAndNonsenseSetNoLimit) {
  const Allocation lent = allocation_in(
      {{"SLURM_JOB_ID", "7"}, {"SLURM_CPUS_ON_NODE", "many"}, {"SLURM_MEM_PER_NODE", "0"}});
  EXPECT_TRUE(lent.is_slurm_job);
  EXPECT_EQ(lent.cores, std::nullopt);
  EXPECT_EQ(lent.memory_bytes, std::nullopt);
}

}  // namespace
}  // namespace kernelfarm::platform
