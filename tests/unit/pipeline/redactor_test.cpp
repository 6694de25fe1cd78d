#include "journal/redactor.hpp"

#include <cstddef>
#include <random>
#include <string>

#include "kernelfarm/base/text.hpp"

#include "support/support.hpp"

namespace kernelfarm::pipeline {
namespace {

TEST(Redactor, HoldsBackOnlyWhatMayStartASecret) {
  Redactor redactor({"s3cret"});
  EXPECT_EQ(redactor.feed("uses s3c"), "uses ");
  EXPECT_EQ(redactor.feed("ret and s3"), "[redacted] and ");
  EXPECT_EQ(redactor.flush(), "s3");
}

TEST(Redactor, HidesAllOfASecretThatBeginsWithAnother) {
  Redactor redactor({"abc", "abcdef", ""});
  EXPECT_EQ(redactor.feed("abc"), "");
  EXPECT_EQ(redactor.feed("def abc."), "[redacted] [redacted].");
}

TEST(Redactor, GivesTheSameBytesHoweverTheStreamIsCut) {
  const std::string alphabet("ab\0\xff", 4);
  const std::string secret = "abab";
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string text(200, ' ');
    for (char& byte : text) {
      byte = alphabet[random() % (seed % 2 == 0 ? 2 : 4)];
    }
    Redactor redactor({secret});
    std::string streamed;
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t size = random() % 7;
      streamed += redactor.feed(text.substr(at, size));
      at += size;
    }
    ASSERT_EQ(streamed + redactor.flush(), replace_all(text, secret, "[redacted]")) << seed;
  }
}

}  // namespace
}  // namespace kernelfarm::pipeline
