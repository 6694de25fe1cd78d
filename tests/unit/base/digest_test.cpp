#include "kernelfarm/base/digest.hpp"

#include "support/support.hpp"

namespace kernelfarm {
namespace {

TEST(Digest, PiecesGiveTheDigestOfTheWhole) {
  Sha256 hash;
  hash.update("a");
  hash.update("bc");
  EXPECT_EQ(hash.finish(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Digest, RandomHexHasTwoDigitsForEachByteAndDoesNotRepeat) {
  EXPECT_TRUE(is_sha256(random_hex(32)));
  EXPECT_NE(random_hex(16), random_hex(16));
}

}  // namespace
}  // namespace kernelfarm
