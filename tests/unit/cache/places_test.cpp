#include "places.hpp"

#include "support/support.hpp"

namespace kernelfarm::cache {
namespace {

TEST(Places, AReparsePointThatResolvesToItsOwnPathInAnyCaseLeadsToItself) {
  EXPECT_TRUE(leads_to_itself("C:/src/volume", "C:/src/volume", true));
  EXPECT_TRUE(leads_to_itself("c:/src/kernel.h", "C:/src/Kernel.h", true));
  EXPECT_FALSE(leads_to_itself("C:/src/junction", "C:/src/real", true));
  EXPECT_FALSE(leads_to_itself("/src/kernel.h", "/src/Kernel.h", false));
}

}  // namespace
}  // namespace kernelfarm::cache
