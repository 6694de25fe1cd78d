#include "kernelfarm/platform/mounts.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform {
namespace {

TEST(Mounts, OnlyTheNearestMountsLockingCounts) {
  test::TempFolder root;
  root.write("proc/self/mounts",
             "/dev/sda1 / ext4 rw 0 0\n"
             "nas:/old /old\\040apps nfs rw,vers=3,nolock,local_lock=all 0 0\n"
             "nas:/new /old\\040apps/new nfs4 rw,vers=4.2,local_lock=none 0 0\n"
             "10.0.0.1@tcp:/fast /fast lustre rw,localflock,lazystatfs 0 0\n"
             "10.0.0.1@tcp:/fast /faster lustre rw,flock 0 0\n");
  const auto check = [&](const char* folder) {
    return check_locks_reach_other_hosts(folder, root.path());
  };
  EXPECT_THAT(check("/old apps/sdks"), test::FailsWith(ErrorCode::io, "`nolock`"));
  EXPECT_THAT(check("/fast"), test::FailsWith(ErrorCode::io, "`localflock`"));
  for (const char* sound : {"/old apps/new/sdks", "/faster/sdks", "/fastest"}) {
    EXPECT_TRUE(check(sound).ok()) << sound;
  }
}

}  // namespace
}  // namespace kernelfarm::platform
