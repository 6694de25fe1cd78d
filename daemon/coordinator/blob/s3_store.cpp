#include "s3_store.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "s3_bucket.hpp"
#include "s3_replies.hpp"
#include "s3_writer.hpp"

namespace kernelfarm::blob {
namespace {

Result<S3Slice> fetch_slice(S3Bucket& bucket, const std::string& key, Range range) {
  // No range can be empty.
  const Range asked{.offset = range.offset,
                    .length = std::clamp<std::uint64_t>(range.length, 1, s3_part_size)};
  const std::string bytes =
      fmt::format("bytes={}-{}", asked.offset, asked.offset + asked.length - 1);
  return bucket.ask({.key = key, .headers = {{"range", bytes}}},
                    [asked](net::S3Reply reply) { return slice_in(std::move(reply), asked); });
}

/// Reads an object with a request for each slice. So a slow reader holds no connection, and a
/// broken connection costs only one slice.
class S3Reader {
 public:
  S3Reader(std::shared_ptr<S3Bucket> bucket, std::string key, Range range, S3Slice first)
      : bucket_(std::move(bucket)), key_(std::move(key)), left_(range), slice_(std::move(first)) {}

  Result<std::string_view> operator()() {
    if (left_.length == 0 || left_.offset >= slice_.object_size) return std::string_view();
    if (given_ == slice_.bytes.size()) KF_TRY(fetch_next());
    const std::string_view piece =
        std::string_view(slice_.bytes).substr(given_, std::min(left_.length, piece_size));
    given_ += piece.size();
    left_.offset += piece.size();
    left_.length -= piece.size();
    return piece;
  }

 private:
  static constexpr std::uint64_t piece_size = 64 * kibibyte;

  Result<> fetch_next() {
    // The spent slice goes first, so that there are never two.
    std::string().swap(slice_.bytes);
    given_ = 0;
    KF_LET(S3Slice next, fetch_slice(*bucket_, key_, left_));
    if (next.version != slice_.version || next.object_size != slice_.object_size) {
      return fail(ErrorCode::unreachable, "{} was replaced while it was being read", key_);
    }
    slice_ = std::move(next);
    return {};
  }

  std::shared_ptr<S3Bucket> bucket_;
  std::string key_;
  Range left_;
  S3Slice slice_;
  std::size_t given_ = 0;  ///< Of the slice.
};

class S3Store final : public ObjectStore {
 public:
  explicit S3Store(S3Location location)
      : bucket_(std::make_shared<S3Bucket>(std::move(location))) {}

  [[nodiscard]] std::string location() const override { return bucket_->location().name; }

  Result<std::unique_ptr<ObjectWriter>> begin_put(std::string_view key) override {
    KF_LET(std::string whole, whole_key(key));
    return std::make_unique<S3Writer>(bucket_, std::move(whole));
  }

  Result<ByteSource> get(std::string_view key, Range range) override {
    KF_LET(std::string whole, whole_key(key));
    KF_LET(S3Slice first, fetch_slice(*bucket_, whole, range));
    return ByteSource(S3Reader(bucket_, std::move(whole), range, std::move(first)));
  }

  /// The refusal of a HEAD has no body, and so cannot tell a missing object from a missing bucket.
  Result<std::uint64_t> size_of(std::string_view key) override {
    KF_LET(const std::string whole, whole_key(key));
    KF_LET(const S3Slice slice, fetch_slice(*bucket_, whole, {.length = 1}));
    return slice.object_size;
  }

  Result<> remove(std::string_view key) override {
    KF_LET(std::string whole, whole_key(key));
    const auto removed = bucket_->send({.method = "DELETE", .key = std::move(whole)});
    if (!removed.failed_with(ErrorCode::not_found)) KF_TRY(removed);
    return {};
  }

  Result<> list(std::string_view prefix, const ObjectVisitor& visit) override {
    const net::Query query{{"list-type", "2"}, {"prefix", root() + std::string(prefix)}};
    return for_each_listed(query, objects_in, [&](Object& object) {
      object.key.erase(0, root().size());
      return check_key(object.key) ? visit(object) : Result<>();
    });
  }

  Result<> discard_puts_before(Time time) override {
    const net::Query query{{"uploads", ""}, {"prefix", root()}};
    return for_each_listed(query, uploads_in, [&](const S3Upload& upload) -> Result<> {
      if (!check_key(upload.key)) return {};
      KF_LET(const std::optional<Time> begun_at, beginning_of(upload));
      return begun_at && *begun_at < time ? abort_upload(*bucket_, upload.key, upload.id)
                                          : Result<>();
    });
  }

 private:
  [[nodiscard]] const std::string& root() const { return bucket_->location().prefix; }

  Result<std::string> whole_key(std::string_view key) const {
    KF_TRY(check_key(key));
    return root() + std::string(key);
  }

  /// SeaweedFS dates only an upload's parts. One that has ended meanwhile has no beginning.
  Result<std::optional<Time>> beginning_of(const S3Upload& upload) {
    if (upload.begun_at) return upload.begun_at;
    auto time =
        bucket_->ask({.key = upload.key, .query = {{"max-parts", "1"}, {"uploadId", upload.id}}},
                     first_part_time_in);
    if (time.failed_with(ErrorCode::not_found)) return std::optional<Time>();
    return time;
  }

  template <class Read, class Visit>
  Result<> for_each_listed(const net::Query& query, const Read& read, const Visit& visit) {
    net::Query place;
    do {
      place.insert(query.begin(), query.end());
      KF_LET(auto page, bucket_->ask({.query = place}, read));
      for (auto& item : page.items) {
        KF_TRY(visit(item));
      }
      place = std::move(page.next);
    } while (!place.empty());
    return {};
  }

  std::shared_ptr<S3Bucket> bucket_;
};

}  // namespace

std::shared_ptr<ObjectStore> make_s3_store(S3Location location) {
  return std::make_shared<S3Store>(std::move(location));
}

}  // namespace kernelfarm::blob
