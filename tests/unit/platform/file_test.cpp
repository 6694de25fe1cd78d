#include "kernelfarm/platform/file.hpp"

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/platform/folder.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform {
namespace {

using test::FailsWith;
using test::must;

class Files : public ::testing::Test {
 protected:
  test::TempFolder temp;
};

TEST_F(Files, AreWrittenWithTheirFoldersAndReadUpToALimit) {
  const std::string bytes(200'000, 'k');
  must(write_file(temp / "a/b/file", bytes));
  EXPECT_EQ(must(read_file(temp / "a/b/file", bytes.size())), bytes);
  EXPECT_EQ(must(sha256_of_file(temp / "a/b/file")), sha256(bytes));
  EXPECT_THAT(read_file(temp / "a/b/file", 100), FailsWith(ErrorCode::too_large, "100 B"));
  EXPECT_THAT(read_file(temp / "absent"), FailsWith(ErrorCode::not_found, "absent"));
}

TEST_F(Files, StreamJustTheRangeAskedFor) {
  const auto source = stream_file(must(File::open_to_read(temp.write("file", "0123456789"))), 2, 3);
  EXPECT_EQ(must(source()), "234");
  EXPECT_EQ(must(source()), "");
}

TEST_F(Files, KeepWhatTheyHoldWhenOpenedToWrite) {
  auto file = must(File::open_to_write(temp.write("file", "0123456789")));
  must(file.write_at(2, "ab"));
  must(file.truncate(5));
  EXPECT_EQ(must(file.size()), 5U);
  EXPECT_EQ(test::contents_of(temp / "file"), "01ab4");
}

TEST_F(Files, ThatAreNotCommittedLeaveNoTrace) {
  must(must(AtomicFile::create_in(temp.path())).append("half"));
  EXPECT_THAT(must(list_folder(temp.path())), testing::IsEmpty());
}

TEST_F(Files, GiveASecretWithoutItsWrapping) {
  EXPECT_EQ(must(read_secret(temp.write("token", "\xEF\xBB\xBF secret\r\n"))), "secret");
  EXPECT_THAT(read_secret(temp.write("token", "\n")), FailsWith(ErrorCode::invalid_input, "empty"));
}

TEST_F(Files, LockADataFolderUntilClosed) {
  {
    const File claim = must(claim_data_folder(temp / "data"));
    EXPECT_THAT(claim_data_folder(temp / "data"),
                FailsWith(ErrorCode::conflict, "another process"));
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THAT(wait_for_lock(temp / "data/lock", stop.get_token()),
                FailsWith(ErrorCode::cancelled, "lock"));
  }
  EXPECT_TRUE(claim_data_folder(temp / "data"));
}

TEST_F(Files, OfANewerFormatAreRefused) {
  must(require_format(temp / "store", "store", 2));
  EXPECT_TRUE(require_format(temp / "store", "store", 2));
  EXPECT_THAT(require_format(temp / "store", "store", 1),
              FailsWith(ErrorCode::incompatible, "newer"));
}

TEST_F(Files, AreRemovedEvenIfReadOnlyButNeverThroughALink) {
  const auto outside = temp.write("outside/file", "");
  fs::permissions(temp.write("tree/locked/file", ""), fs::perms::owner_read);
  must(create_link(outside.parent_path(), temp / "tree/link"));
  fs::permissions(temp / "tree/locked", fs::perms::owner_read);
  must(remove_tree(temp / "tree"));
  EXPECT_FALSE(fs::exists(temp / "tree"));
  EXPECT_TRUE(fs::exists(outside));
  EXPECT_TRUE(remove_tree(temp / "tree"));
}

}  // namespace
}  // namespace kernelfarm::platform
