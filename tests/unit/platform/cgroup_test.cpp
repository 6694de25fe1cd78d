#include "kernelfarm/platform/memory.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform {
namespace {

TEST(Cgroup, TheTightestLimitsOnTheWayDownCount) {
  test::TempFolder root;
  root.write("proc/self/cgroup", "0::/system.slice/worker.service\n");
  root.write("sys/fs/cgroup/system.slice/memory.max", "4096\n");
  root.write("sys/fs/cgroup/system.slice/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/system.slice/worker.service/memory.max", "8192\n");
  root.write("sys/fs/cgroup/system.slice/worker.service/memory.high", "max\n");
  root.write("sys/fs/cgroup/system.slice/worker.service/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_limits(root.path()).memory_bytes, 4096U);
  EXPECT_EQ(cgroup_limits(root.path()).cores, 3);
}

TEST(Cgroup, AVersionOneContainerHasItsOwnGroupAtTheTop) {
  test::TempFolder root;
  root.write("proc/self/cgroup", "5:pids:/other\n4:memory:/box/1\n3:cpu,cpuacct:/box/1\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  root.write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_limits(root.path()).memory_bytes, 4096U);
  EXPECT_EQ(cgroup_limits(root.path()).cores, 2);
}

TEST(Cgroup, WhatIsMissingOrUnlimitedSetsNoLimit) {
  test::TempFolder root;
  EXPECT_EQ(cgroup_limits(root.path()).memory_bytes, std::nullopt);
  root.write("proc/self/cgroup", "\nnonsense\n1:cpu:/\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_limits(root.path()).cores, std::nullopt);
}

}  // namespace
}  // namespace kernelfarm::platform
