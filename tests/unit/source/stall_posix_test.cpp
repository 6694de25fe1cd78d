#include <sys/stat.h>

#include "origin.hpp"

namespace kernelfarm::source {
namespace {

using Stall = CheckoutTest;

TEST_F(Stall, OfATransferIsANetworkFault) {
  // The serving git waits for ever to read its refs.
  ASSERT_EQ(::mkfifo((origin.folder() / ".git/packed-refs").c_str(), 0600), 0);
  clone.stall_limit = std::chrono::milliseconds(100);
  EXPECT_THAT(try_checkout(), test::FailsWith(ErrorCode::unreachable, "stalled"));
}

}  // namespace
}  // namespace kernelfarm::source
