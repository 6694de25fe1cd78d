#include "kernelfarm/platform/memory.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform {
namespace {

Exit exit_of_script(const std::string& script) {
  return test::must(
             capture({.arguments = {"sh", "-c", script}, .environment = minimal_environment()}))
      .exit;
}

TEST(Memory, ThePeakCoversGrandchildren) {
  const Exit idle = exit_of_script("true");
  const std::uint64_t buffer = idle.peak_memory_bytes + (32 * mebibyte);
  const Exit busy = exit_of_script(
      fmt::format("sh -c 'dd if=/dev/zero of=/dev/null bs={} count=1; true'; true", buffer));
  EXPECT_GT(busy.peak_memory_bytes, idle.peak_memory_bytes + (16 * mebibyte));
}

TEST(Memory, AKillCountsAsForMemoryAlsoBehindAShell) {
  EXPECT_TRUE(killed_for_memory(exit_of_script("kill -9 $$")));
  EXPECT_TRUE(killed_for_memory(exit_of_script("sh -c 'kill -9 $$'; exit $?")));
  EXPECT_FALSE(killed_for_memory(exit_of_script("kill -15 $$")));
  EXPECT_FALSE(killed_for_memory(exit_of_script("exit 9")));
}

}  // namespace
}  // namespace kernelfarm::platform
