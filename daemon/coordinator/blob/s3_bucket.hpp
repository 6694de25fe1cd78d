#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/net/s3_connection.hpp"

#include "s3_location.hpp"

namespace kernelfarm::blob {

/// Half of the server's threads. The others go on renewing leases while the store hangs.
constexpr std::size_t most_s3_connections = 16;

/// Sends requests to a bucket over a few connections that it reuses. Thread-safe.
class S3Bucket {
 public:
  explicit S3Bucket(S3Location location) : location_(std::move(location)) {}

  [[nodiscard]] const S3Location& location() const { return location_; }

  /// Repeats the request a few times while its fault may pass. A refusal is an error.
  Result<net::S3Reply> send(const net::S3Request& request);

  /// Sends, and gives what `read` makes of the reply. Any error names the store.
  template <class Read>
  auto ask(const net::S3Request& request, const Read& read) -> decltype(read(net::S3Reply())) {
    KF_LET(net::S3Reply reply, send(request));
    return read(std::move(reply)).within(failure_context());
  }

 private:
  /// Waits for a free connection only while those in use are getting somewhere.
  Result<std::unique_ptr<net::S3Connection>> borrow();
  void give_back(std::unique_ptr<net::S3Connection> connection);
  void note_traffic();
  [[nodiscard]] std::string failure_context() const;

  S3Location location_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::size_t borrowed_ = 0;
  Stopwatch silence_;
  std::vector<std::unique_ptr<net::S3Connection>> idle_;
};

}  // namespace kernelfarm::blob
