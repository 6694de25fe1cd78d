#include <algorithm>
#include <random>

#include "kernelfarm/blob/content_store.hpp"
#include "kernelfarm/blob/log_store.hpp"
#include "kernelfarm/platform/folder.hpp"

#include "support/support.hpp"

namespace kernelfarm::blob {
namespace {

using test::FailsWith;
using test::must;

std::string drain(const ByteSource& source) {
  std::string bytes;
  must(pump(source, [&](std::string_view piece) {
    bytes += piece;
    return Result<>();
  }));
  return bytes;
}

class Contents : public testing::Test {
 protected:
  Result<> put(const std::string& digest, std::string_view bytes) {
    KF_LET(Upload upload, store.begin_upload(digest));
    KF_TRY(upload.append(bytes));
    return upload.commit();
  }

  test::TempFolder folder;
  ContentStore store = must(ContentStore::open(folder.path()));
};

TEST_F(Contents, ABlobIsFoundByItsDigestHoweverOftenItIsSent) {
  for (const std::string bytes : {"kernel", "kernel", ""}) {
    must(put(sha256(bytes), bytes));
    EXPECT_EQ(must(store.size_of(sha256(bytes))), bytes.size());
    EXPECT_EQ(drain(must(store.fetch(sha256(bytes))).source), bytes);
  }
}

TEST_F(Contents, WrongBytesAreRefusedAndLeaveNothing) {
  EXPECT_THAT(put(sha256("right"), "wrong"), FailsWith(ErrorCode::corrupt, sha256("wrong")));
  EXPECT_THAT(store.size_of(sha256("right")), FailsWith(ErrorCode::not_found, sha256("right")));
  EXPECT_THAT(must(platform::list_folder(folder / "incoming")), testing::IsEmpty());
}

TEST_F(Contents, OnlyADigestNamesABlob) {
  EXPECT_THAT(store.fetch("../kernel.cubin"), FailsWith(ErrorCode::invalid_input, "not a SHA-256"));
}

TEST_F(Contents, OpeningDiscardsInterruptedUploads) {
  const fs::path leftover = folder.write("incoming/half", "ker");
  must(ContentStore::open(folder.path()));
  EXPECT_FALSE(fs::exists(leftover));
}

class Logs : public testing::Test {
 protected:
  /// Uploads in pieces of three bytes, and gives the length that may be acknowledged.
  std::uint64_t upload(std::uint64_t offset, std::string_view bytes) {
    LogAppender appender = must(store.append_at(log, offset));
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
      must(appender.append(bytes.substr(at, 3)));
    }
    return must(appender.commit());
  }

  std::string text_from(std::uint64_t offset) { return drain(must(store.read_from(log, offset))); }

  test::TempFolder folder;
  LogStore store = must(LogStore::open(folder.path()));
  Log log{.job_id = 1234, .attempt = 2};
};

TEST_F(Logs, AcknowledgedBytesAreNeverRewritten) {
  log.acknowledged = upload(0, "abcde");
  log.acknowledged = upload(1, "XXXXfg");
  EXPECT_EQ(text_from(0), "abcdefg");
}

TEST_F(Logs, AnUploadPastTheEndStoresNothing) {
  log.acknowledged = upload(0, "abc");
  EXPECT_EQ(upload(4, "efghijk"), 3U);
}

TEST_F(Logs, BytesThatWereNotAcknowledgedAreNeverRead) {
  log.acknowledged = upload(0, "abc");
  upload(3, "unacknowledged");
  EXPECT_EQ(text_from(1), "bc");
  EXPECT_EQ(text_from(3), "");
  EXPECT_EQ(text_from(9), "");
}

TEST_F(Logs, AFileThatLostBytesIsReported) {
  log.acknowledged = upload(0, "abc") + 1;
  EXPECT_THAT(store.read_from(log, 0), FailsWith(ErrorCode::corrupt, "only 3 of its 4 bytes"));
}

TEST_F(Logs, AnyMixOfRepeatsGapsAndLostReceiptsGivesTheSameLog) {
  std::mt19937 random(2);
  std::string whole(400, '\0');
  std::generate(whole.begin(), whole.end(), [&] { return static_cast<char>(random()); });
  while (log.acknowledged < whole.size()) {
    const std::size_t near = std::max<std::size_t>(log.acknowledged + random() % 20, 15) - 15;
    const std::size_t offset = std::min(near, whole.size());
    const std::uint64_t length = upload(offset, whole.substr(offset, random() % 60));
    if (random() % 4 != 0) log.acknowledged = length;
    ASSERT_EQ(text_from(0), whole.substr(0, log.acknowledged));
  }
}

}  // namespace
}  // namespace kernelfarm::blob
