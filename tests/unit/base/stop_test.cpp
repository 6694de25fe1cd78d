#include <atomic>
#include <stop_token>
#include <thread>

#include "support/support.hpp"

namespace kernelfarm {
namespace {

void spin_until(const std::atomic<bool>& flag) {
  while (!flag) {
    std::this_thread::yield();
  }
}

// Every wait that a stop can end relies on this, and a standard library has got it wrong: see
// cmake/Windows.cmake. Callbacks of many lengths find the moment at which the wake-up was lost.
TEST(Stopping, AThreadThatLeavesWhileItsCallbackRunsGoesOnOnceTheCallbackEnds) {
  for (int round = 0; round < 160; ++round) {
    std::atomic<bool> is_listening = false;
    std::atomic<bool> has_begun = false;
    std::atomic<bool> has_ended = false;
    const auto dawdle = [&] {
      has_begun = true;
      for (int turn = 0; turn < round % 16; ++turn) {
        std::this_thread::yield();
      }
      has_ended = true;
    };
    const std::jthread listener([&](const std::stop_token& stop) {
      {
        const std::stop_callback callback(stop, dawdle);
        is_listening = true;
        spin_until(has_begun);
      }
      EXPECT_TRUE(has_ended);
    });
    spin_until(is_listening);
  }
}

}  // namespace
}  // namespace kernelfarm
