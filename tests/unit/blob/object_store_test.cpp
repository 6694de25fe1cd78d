#include "kernelfarm/blob/object_store.hpp"

#include <chrono>
#include <map>
#include <memory>
#include <random>
#include <string>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/platform/process.hpp"

#include "s3_writer.hpp"
#include "support/support.hpp"

namespace kernelfarm::blob {
namespace {

using test::FailsWith;
using test::must;
using Sizes = std::map<std::string, std::uint64_t>;

/// What every object store does. tests/e2e/test_blob_store.py provides the bucket.
class Contract : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string bucket = platform::current_environment()["KERNELFARM_TEST_BUCKET"];
    if (GetParam() == "bucket" && bucket.empty()) GTEST_SKIP() << "there is no bucket";
    location = GetParam() == "bucket" ? bucket + '/' + random_hex(8) : folder.path().string();
    store = must(open_object_store(location));
  }

  Sizes listed(std::string_view prefix) {
    Sizes sizes;
    must(store->list(prefix, [&](const Object& object) {
      sizes[object.key] = object.size;
      return Result<>();
    }));
    return sizes;
  }

  /// Has enough in it to have reached the store.
  std::unique_ptr<ObjectWriter> unfinished_put(std::string_view key) {
    auto writer = must(store->begin_put(key));
    must(writer->append(std::string(s3_part_size + 1, 'x')));
    return writer;
  }

  test::TempFolder folder;
  std::string location;
  std::shared_ptr<ObjectStore> store;
};

INSTANTIATE_TEST_SUITE_P(Stores, Contract, testing::Values("folder", "bucket"),
                         [](const auto& each) { return each.param; });

TEST_P(Contract, APutReplacesWhatTheKeyHeld) {
  for (const std::string bytes : {"first", "the second", ""}) {
    must(store->put("a/b.c", bytes));
    EXPECT_EQ(must(store->size_of("a/b.c")), bytes.size());
    EXPECT_EQ(must(store->read("a/b.c", {})), bytes);
  }
}

TEST_P(Contract, ARangeIsCutToTheObject) {
  must(store->put("digits", "0123456789"));
  EXPECT_EQ(must(store->read("digits", {2, 3})), "234");
  EXPECT_EQ(must(store->read("digits", {8, 5})), "89");
  EXPECT_EQ(must(store->read("digits", {.offset = 7})), "789");
  for (const Range empty : {Range{3, 0}, Range{10, 1}, Range{.offset = 99}}) {
    EXPECT_EQ(must(store->read("digits", empty)), "");
  }
}

TEST_P(Contract, LargeObjectsComeBackWholeAndByRange) {
  std::mt19937 random(9);
  for (const std::size_t size : {s3_part_size, 2 * s3_part_size + 1}) {
    std::string bytes(size, '\0');
    for (std::size_t at = 0; at < size; at += 997) {
      bytes[at] = static_cast<char>(random());
    }
    must(store->put("large", bytes));
    EXPECT_EQ(must(store->size_of("large")), size);
    EXPECT_EQ(sha256(must(store->read("large", {}))), sha256(bytes));
    EXPECT_EQ(sha256(must(store->read("large", {5, size - 9}))), sha256(bytes.substr(5, size - 9)));
  }
}

TEST_P(Contract, WhatIsMissingIsNotFoundAndCanBeRemoved) {
  must(store->put("gone", "x"));
  must(store->put("folder/kept", "x"));
  for (const char* key : {"gone", "never"}) {
    must(store->remove(key));
    EXPECT_THAT(store->size_of(key), FailsWith(ErrorCode::not_found, key));
    EXPECT_THAT(store->read(key, {}), FailsWith(ErrorCode::not_found, key));
  }
  EXPECT_EQ(listed(""), (Sizes{{"folder/kept", 1}}));
}

TEST_P(Contract, AListingHasTheKeysThatStartWithItsPrefix) {
  const Sizes all{{"logs/1/a", 1}, {"logs/12/b", 2}, {"logs/2/c", 3}, {"logsx", 4}, {"z", 0}};
  for (const auto& [key, size] : all) {
    must(store->put(key, std::string(size, 'x')));
  }
  EXPECT_EQ(listed(""), all);
  EXPECT_EQ(listed("logs/1"), (Sizes{{"logs/1/a", 1}, {"logs/12/b", 2}}));
  EXPECT_EQ(listed("logs/1/"), (Sizes{{"logs/1/a", 1}}));
  EXPECT_EQ(listed("none/"), Sizes());
}

TEST_P(Contract, APutThatIsNotCommittedChangesNothing) {
  must(store->put("key", "old"));
  auto writer = unfinished_put("key");
  EXPECT_EQ(listed(""), (Sizes{{"key", 3}}));
  writer.reset();
  EXPECT_EQ(must(store->read("key", {})), "old");
}

TEST_P(Contract, AnotherUserOfTheStoreSparesARecentPut) {
  const auto writer = unfinished_put("key");
  must(
      must(open_object_store(location))->discard_puts_before(system_now() - std::chrono::hours(1)));
  must(writer->commit());
  EXPECT_EQ(must(store->size_of("key")), s3_part_size + 1);
}

TEST_P(Contract, ADiscardedPutFailsAsAnOutageDoes) {
  const auto writer = unfinished_put("key");
  must(
      must(open_object_store(location))->discard_puts_before(system_now() + std::chrono::hours(1)));
  EXPECT_THAT(writer->commit(), FailsWith(ErrorCode::unreachable, "blob store"));
  EXPECT_EQ(listed(""), Sizes());
}

TEST_P(Contract, AKeyCannotLeaveTheStore) {
  for (const char* key : {"", "../x", "a/../b", "/a", "a//b", "a/", "a b", "a?b", "a\\b", "c:x"}) {
    EXPECT_THAT(store->put(key, "x"), FailsWith(ErrorCode::invalid_input, "cannot name")) << key;
    EXPECT_THAT(store->remove(key), FailsWith(ErrorCode::invalid_input, "cannot name")) << key;
  }
}

}  // namespace
}  // namespace kernelfarm::blob
