#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/text.hpp"
#include "kernelfarm/net/server.hpp"

#include "s3_store.hpp"
#include "s3_writer.hpp"
#include "support/support.hpp"

namespace kernelfarm::blob {
namespace {

using test::FailsWith;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

platform::Environment with_keys(platform::Environment more) {
  more.insert({{"AWS_ACCESS_KEY_ID", "id"}, {"AWS_SECRET_ACCESS_KEY", "secret"}});
  return more;
}

std::string url_of(std::string_view location, platform::Environment environment) {
  return must(locate_s3(location, with_keys(std::move(environment)))).access.bucket.text();
}

TEST(S3Locations, TheBucketIsInTheHostOnlyWhereACertificateAllows) {
  EXPECT_EQ(url_of("s3://b/p", {}), "https://b.s3.us-east-1.amazonaws.com:443");
  EXPECT_EQ(url_of("s3://b.c", {{"AWS_DEFAULT_REGION", "eu-west-1"}}),
            "https://s3.eu-west-1.amazonaws.com:443/b.c");
  EXPECT_EQ(url_of("s3://b", {{"AWS_ENDPOINT_URL", "http://127.0.0.1:1"},
                              {"AWS_ENDPOINT_URL_S3", "http://127.0.0.1:2/s3/\r\n"}}),
            "http://127.0.0.1:2/s3/b");
}

TEST(S3Locations, SpareSlashesDoNotChangeThePrefix) {
  EXPECT_EQ(must(locate_s3("s3://b/", with_keys({}))).prefix, "");
  EXPECT_EQ(must(locate_s3("s3://b/one//two/", with_keys({}))).prefix, "one/two/");
}

TEST(S3Locations, AWrongOneIsRefusedWithoutBeingQuoted) {
  for (const char* location : {"s3://", "s3://id:hunter2@bucket", "s3://b/../c"}) {
    const Result<S3Location> refused = locate_s3(location, with_keys({}));
    ASSERT_THAT(refused, FailsWith(ErrorCode::invalid_input, "s3://BUCKET"));
    EXPECT_FALSE(contains(refused.error().text(), "hunter2"));
  }
  EXPECT_THAT(locate_s3("s3://b", {}), FailsWith(ErrorCode::invalid_input, "AWS_ACCESS_KEY_ID"));
  EXPECT_THAT(locate_s3("s3://b", with_keys({{"AWS_REGION", "a:b"}})),
              FailsWith(ErrorCode::invalid_input, "not a region"));
}

/// A server that gives the replies that a real store seldom does, in the order of its script.
class ScriptedS3 : public testing::Test {
 protected:
  static net::Response refusal(int status, std::string_view code) {
    return {.status = status, .body = fmt::format("<Error><Code>{}</Code></Error>", code)};
  }

  static net::Response ok(std::string body) {
    return {.headers = {{"etag", "\"tag\""}}, .body = std::move(body)};
  }

  static net::Response slice(std::uint64_t offset, std::size_t size, std::uint64_t of,
                             const std::string& tag) {
    const std::string range = fmt::format("bytes {}-{}/{}", offset, offset + size - 1, of);
    return {206, {{"content-range", range}, {"etag", tag}}, std::string(size, 'x')};
  }

  void script(std::deque<net::Response> responses) {
    const std::scoped_lock lock(mutex_);
    script_ = std::move(responses);
  }

  /// Scripts an upload of two parts up to its completion, and then `endings`.
  Result<> put_two_parts(std::deque<net::Response> endings) {
    endings.insert(endings.begin(), {ok("<InitiateMultipartUploadResult><UploadId>a+b/c</UploadId>"
                                        "</InitiateMultipartUploadResult>"),
                                     ok(""), ok("")});
    script(std::move(endings));
    return store->put("key", std::string(s3_part_size + 1, 'x'));
  }

  std::vector<net::Request> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  net::Reply reply_to(const net::Request& request) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    if (script_.empty()) return refusal(400, "Unscripted");
    net::Response next = script_.front();
    script_.pop_front();
    return net::receive_all(2 * s3_part_size, [next](const std::string&) { return next; });
  }

  std::mutex mutex_;
  std::deque<net::Response> script_;
  std::vector<net::Request> requests_;
  std::unique_ptr<net::Server> server_ = must(net::Server::start(
      {.handle = [this](const net::Request& request) { return reply_to(request); },
       .render_error = [](const Error&) { return refusal(500, "InternalError"); },
       .threads = 1}));

 protected:
  std::shared_ptr<ObjectStore> store = make_s3_store(must(locate_s3(
      "s3://bucket/farm",
      with_keys({{"AWS_ENDPOINT_URL", server_->url()}, {"AWS_SESSION_TOKEN", "session"}}))));
};

TEST_F(ScriptedS3, TheSignatureCoversTheBodyAndTheSessionToken) {
  script({ok("")});
  must(store->put("key", "kernel"));
  const net::Headers sent = requests().at(0).headers;
  EXPECT_EQ(sent.at("x-amz-content-sha256"), sha256("kernel"));
  EXPECT_EQ(sent.at("x-amz-security-token"), "session");
  EXPECT_THAT(sent.at("authorization"),
              HasSubstr("/us-east-1/s3/aws4_request, SignedHeaders=content-md5;content-type;host;"
                        "x-amz-content-sha256;x-amz-date;x-amz-security-token,"));
}

TEST_F(ScriptedS3, OnlyAFaultThatMayPassIsRetried) {
  script({refusal(503, "SlowDown"), ok(""), refusal(403, "AccessDenied"), ok("")});
  EXPECT_TRUE(store->put("key", "kernel"));
  EXPECT_THAT(store->put("key", "kernel"), FailsWith(ErrorCode::unreachable, "AccessDenied"));
}

TEST_F(ScriptedS3, OnlyTheStoresOwnWordMakesAnObjectMissing) {
  script({refusal(404, "NoSuchBucket"), {.status = 404, .body = "<html>"}});
  EXPECT_THAT(store->size_of("key"), FailsWith(ErrorCode::unreachable, "Create the bucket"));
  EXPECT_THAT(store->size_of("key"), FailsWith(ErrorCode::unreachable, "HTTP status 404"));
}

TEST_F(ScriptedS3, AWrongClockOrRegionIsNamed) {
  net::Response skewed = refusal(403, "RequestTimeTooSkewed");
  skewed.headers["date"] = "Sat, 01 Jan 2000 00:00:00 GMT";
  net::Response moved = refusal(301, "PermanentRedirect");
  moved.headers["x-amz-bucket-region"] = "eu-west-1";
  script({skewed, moved});
  EXPECT_THAT(store->size_of("key"), FailsWith(ErrorCode::unreachable, "days ahead of the store"));
  EXPECT_THAT(store->size_of("key"), FailsWith(ErrorCode::unreachable, "AWS_REGION to eu-west-1"));
}

TEST_F(ScriptedS3, AnErrorInA200IsRetried) {
  EXPECT_TRUE(put_two_parts(
      {refusal(200, "InternalError"),
       ok("\n <CompleteMultipartUploadResult><ETag>x</ETag></CompleteMultipartUploadResult>")}));
  EXPECT_EQ(requests().size(), 5U);
}

TEST_F(ScriptedS3, AnUploadThatIsNotSaidToBeCompleteFailsAndIsAborted) {
  EXPECT_THAT(put_two_parts({ok("  "), {.status = 204}}),
              FailsWith(ErrorCode::unreachable, "lacks CompleteMultipartUploadResult"));
  EXPECT_EQ(requests().back().method, "DELETE");
  EXPECT_EQ(requests().back().query, (net::Query{{"uploadId", "a+b/c"}}));
}

TEST_F(ScriptedS3, AReadNeverMixesTwoVersionsOrTakesAnotherRange) {
  constexpr std::uint64_t size = s3_part_size + 1;
  script({slice(0, s3_part_size, size, "old"), slice(s3_part_size, 1, size, "new"),
          slice(0, 2, 10, "old")});
  EXPECT_THAT(store->read("key", {}).error().message, HasSubstr("was replaced"));
  EXPECT_THAT(store->read("key", {4, 2}), FailsWith(ErrorCode::unreachable, "the range"));
}

TEST_F(ScriptedS3, AListingGoesOnToItsLastPage) {
  const auto page = [](std::string_view key, std::string_view rest) {
    return ok(
        fmt::format("<ListBucketResult><Contents><Key>farm/{}</Key><Size>1</Size></Contents>{}</"
                    "ListBucketResult>",
                    key, rest));
  };
  script({page("a",
               "<IsTruncated>true</IsTruncated><NextContinuationToken>1/&amp;=</"
               "NextContinuationToken>"),
          page("b", "")});
  std::vector<std::string> keys;
  must(store->list("", [&](const Object& object) {
    keys.push_back(object.key);
    return Result<>();
  }));
  EXPECT_THAT(keys, ElementsAre("a", "b"));
  EXPECT_EQ(requests().back().query,
            (net::Query{{"continuation-token", "1/&="}, {"list-type", "2"}, {"prefix", "farm/"}}));
}

TEST_F(ScriptedS3, OnlyUploadsKnownToBeOldAreAborted) {
  script({ok(R"(<ListMultipartUploadsResult>
      <Upload><Key>farm/a</Key><UploadId>old</UploadId><Initiated>2020-01-01T00:00:00Z</Initiated></Upload>
      <Upload><Key>farm/b</Key><UploadId>new</UploadId><Initiated>2022-01-01T00:00:00.000Z</Initiated></Upload>
      <Upload><Key>farm/c</Key><UploadId>undated</UploadId></Upload>
      </ListMultipartUploadsResult>)"),
          {.status = 204},
          refusal(404, "NoSuchUpload")});
  must(store->discard_puts_before(parse_time("2021-01-01T00:00:00.000Z").value_or(Time())));
  EXPECT_EQ(requests().size(), 3U);
  EXPECT_EQ(requests().at(1).query, (net::Query{{"uploadId", "old"}}));
}

}  // namespace
}  // namespace kernelfarm::blob
