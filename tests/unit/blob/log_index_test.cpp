#include "kernelfarm/blob/log_index.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace kernelfarm::blob {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

/// A log that is read a few bytes at a time.
struct TrickledLog {
  std::string bytes;
  std::size_t piece_size = 3;
  std::size_t bytes_read = 0;

  LogReader reader() {
    return [this](std::uint64_t offset) -> Result<ByteSource> {
      auto rest = std::string_view(bytes).substr(static_cast<std::size_t>(offset));
      return ByteSource([this, rest]() mutable -> Result<std::string_view> {
        const std::string_view piece = rest.substr(0, piece_size);
        rest.remove_prefix(piece.size());
        bytes_read += piece.size();
        return piece;
      });
    };
  }

  LogIndex index() {
    LogIndex made(16);
    EXPECT_TRUE(made.extend(reader()));
    return made;
  }
};

TEST(LogIndex, AnyWindowOfAGrowingLogHoldsItsLines) {
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  TrickledLog log;
  LogIndex index(16);
  std::vector<std::string> lines;
  for (int round = 0; round < 2000; ++round) {
    const char byte = std::string_view("ab=\r\n\n")[random() % 6];
    if (log.bytes.empty() || log.bytes.back() == '\n') lines.emplace_back();
    if (byte != '\n') lines.back() += byte;
    log.bytes += byte;
    log.piece_size = 1 + random() % 9;
    if (random() % 4 != 0) continue;

    ASSERT_TRUE(index.extend(log.reader()));
    ASSERT_EQ(index.line_count(), lines.size());
    const std::size_t skipped = random() % (lines.size() + 1);
    const auto window = *index.read(log.reader(), skipped + 1, 5);
    ASSERT_EQ(window.size(), std::min<std::size_t>(5, lines.size() - skipped));
    for (std::size_t at = 0; at < window.size(); ++at) {
      ASSERT_EQ(window[at].text, lines[skipped + at]);
    }
  }
}

TEST(LogIndex, AWindowIsAShortReadAway) {
  TrickledLog log{.bytes = std::string(10'000, '\n')};
  const LogIndex index = log.index();
  log.bytes_read = 0;
  EXPECT_EQ(index.read(log.reader(), 9000, 2)->size(), 2U);
  EXPECT_LT(log.bytes_read, 32U);
}

TEST(LogIndex, ALongLineIsCutAndStillSearchedToItsEnd) {
  TrickledLog log{.bytes = std::string(20'000, 'x') + "end\n"};
  const LogIndex index = log.index();
  EXPECT_THAT(*index.read(log.reader(), 1, 9),
              ElementsAre(FieldsAre(std::string(LogIndex::longest_line, 'x'), 20'003U)));
  EXPECT_THAT(index.search(log.reader(), {.text = "xend"})->lines, ElementsAre(1U));
}

TEST(LogIndex, AStepIsOneWordAfterTheArrow) {
  TrickledLog log{.bytes = "==> checkout\nx ==> no\n==> 9 bytes left out\n==> \n==> build\n"};
  EXPECT_THAT(log.index().steps(), ElementsAre(FieldsAre("checkout", 1U), FieldsAre("build", 5U)));
}

TEST(LogIndex, SearchSeesThroughColourAndCaseButNotAcrossLines) {
  TrickledLog log{.bytes = "\x1b[1;31mError\x1b[0m: a\nerr\nor: a\nERROR: a"};
  const LogIndex index = log.index();
  EXPECT_THAT(index.search(log.reader(), {.text = "error: A"})->lines, ElementsAre(1U, 4U));
  EXPECT_THAT(index.search(log.reader(), {.text = "31m"})->lines, ElementsAre());
}

TEST(LogIndex, APageOfMatchesSaysWhereToGoOn) {
  TrickledLog log{.bytes = "a\nb\na\na\n"};
  const LogIndex index = log.index();
  EXPECT_THAT(*index.search(log.reader(), {.text = "a", .most_matches = 2}),
              FieldsAre(ElementsAre(1U, 3U), 4U));
  EXPECT_THAT(*index.search(log.reader(), {.text = "a", .first = 4, .most_matches = 1}),
              FieldsAre(ElementsAre(4U), std::nullopt));
  EXPECT_THAT(*index.search(log.reader(), {.text = "z", .most_bytes = 4}),
              FieldsAre(ElementsAre(), 3U));
}

TEST(LogIndexCache, ALogIsScannedOnceUntilOthersPushItOut) {
  TrickledLog log{.bytes = "one\n"};
  TrickledLog other;
  LogIndexCache cache(1);
  EXPECT_EQ(cache.index_of(1, 1, log.reader())->line_count(), 1U);
  log.bytes += "two\n";
  EXPECT_EQ(cache.index_of(1, 1, log.reader())->line_count(), 2U);
  EXPECT_EQ(log.bytes_read, 8U);

  EXPECT_EQ(cache.index_of(1, 2, other.reader())->line_count(), 0U);
  EXPECT_EQ(cache.index_of(1, 1, log.reader())->line_count(), 2U);
  EXPECT_EQ(log.bytes_read, 16U);
}

}  // namespace
}  // namespace kernelfarm::blob
