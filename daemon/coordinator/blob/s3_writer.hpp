#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/blob/object_store.hpp"

#include "s3_bucket.hpp"

namespace kernelfarm::blob {

/// The most of an object that one request carries, and so that one transfer keeps in memory.
constexpr std::size_t s3_part_size = 8 * mebibyte;

/// Puts an object of one part in one request, and a larger one by a multipart upload.
class S3Writer final : public ObjectWriter {
 public:
  /// `key` is the bucket's, with the prefix.
  S3Writer(std::shared_ptr<S3Bucket> bucket, std::string key)
      : bucket_(std::move(bucket)), key_(std::move(key)) {}
  S3Writer(const S3Writer&) = delete;
  S3Writer& operator=(const S3Writer&) = delete;
  ~S3Writer() override;

  Result<> append(std::string_view bytes) override;
  Result<> commit() override;

 private:
  Result<> send_part();
  Result<> complete();

  std::shared_ptr<S3Bucket> bucket_;
  std::string key_;
  std::string part_;
  std::string upload_id_;  ///< While a multipart upload is open.
  std::vector<std::string> part_tags_;
};

/// Missing is success.
Result<> abort_upload(S3Bucket& bucket, const std::string& key, const std::string& upload_id);

}  // namespace kernelfarm::blob
