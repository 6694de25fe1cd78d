#include "places.hpp"

#include "support/support.hpp"

namespace kernelfarm::cache {
namespace {

TEST(Places, AReparsePointThatResolvesToItsOwnPathInAnyCaseLeadsToItself) {
  EXPECT_TRUE(leads_to_itself("C:/src/volume", "C:/src/volume", compile::Shell::cmd));
  EXPECT_TRUE(leads_to_itself("c:/src/kernel.h", "C:/src/Kernel.h", compile::Shell::cmd));
  EXPECT_FALSE(leads_to_itself("C:/src/junction", "C:/src/real", compile::Shell::cmd));
  EXPECT_FALSE(leads_to_itself("/src/kernel.h", "/src/Kernel.h", compile::Shell::sh));
}

}  // namespace
}  // namespace kernelfarm::cache
