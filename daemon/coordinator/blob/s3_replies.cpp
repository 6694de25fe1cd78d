#include "s3_replies.hpp"

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include <algorithm>
#include <chrono>
#include <sstream>
#include <utility>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::blob {
namespace {

using Xml = boost::property_tree::ptree;

constexpr int status_partial_content = 206;
constexpr int status_range_past_end = 416;
/// S3 allows 15 minutes, and some of its kin less.
constexpr Duration harmless_skew = std::chrono::minutes(5);

/// Empty if the body is not XML.
Xml xml_in(const net::S3Reply& reply) {
  Xml document;
  try {
    std::istringstream text(reply.body);
    boost::property_tree::read_xml(text, document);
  } catch (const boost::property_tree::xml_parser_error&) {
    document.clear();
  }
  return document;
}

Error senseless_reply(std::string_view lack) {
  return fail(ErrorCode::unreachable, "its reply lacks {}", lack)
      .with_hint("Check that AWS_ENDPOINT_URL names an S3 service.");
}

Result<Xml> root_in(const net::S3Reply& reply, const std::string& name) {
  Xml document = xml_in(reply);
  const auto root = document.find(name);
  if (root == document.not_found()) return senseless_reply(name);
  return std::move(root->second);
}

/// Stores differ in the fractions of a second that they give.
std::optional<Time> to_the_second(const std::string& time) {
  return parse_time(time.substr(0, time.find_first_of(".Z")) + ".000Z");
}

std::string remedy_for(std::string_view code, const net::S3Reply& reply, Time now) {
  const Duration skew = now - reply.server_time.value_or(now);
  if (reply.status < 500 && std::chrono::abs(skew) > harmless_skew) {
    return fmt::format("This machine's clock is {} {} the store's. Set it right.",
                       format_duration(std::chrono::abs(skew)),
                       skew > Duration::zero() ? "ahead of" : "behind");
  }
  if (code == "RequestTimeTooSkewed") return "Set this machine's clock right.";
  if (code == "NoSuchBucket") return "Create the bucket, or check its name and AWS_ENDPOINT_URL.";
  if (code == "InvalidAccessKeyId") return "Check AWS_ACCESS_KEY_ID.";
  if (code == "SignatureDoesNotMatch") return "Check AWS_SECRET_ACCESS_KEY.";
  if (code == "ExpiredToken" || code == "InvalidToken") {
    return "Restart the coordinator with a new AWS_SESSION_TOKEN.";
  }
  if (const auto region = header_in(reply, "x-amz-bucket-region"); region && reply.status <= 400) {
    return fmt::format("Set AWS_REGION to {:.100}.", *region);
  }
  if (code == "AuthorizationHeaderMalformed" || reply.status / 100 == 3) return "Check AWS_REGION.";
  if (reply.status == 403) return "The keys must let it list, get, put and delete in the bucket.";
  return {};
}

}  // namespace

std::optional<S3Refusal> refusal_in(const net::S3Request& request, const net::S3Reply& reply,
                                    Time now) {
  const bool says_success = reply.status / 100 == 2 || reply.status == status_range_past_end;
  if (says_success && request.method == "GET") return std::nullopt;
  // Completing an upload can fail after its 200 was sent.
  const Xml document = xml_in(reply);
  const std::string code = document.get("Error.Code", "");
  if (says_success && code.empty()) return std::nullopt;

  // Other elements of an error repeat the request, with its session token.
  const std::string reason =
      code.empty() ? fmt::format("HTTP status {}", reply.status)
                   : fmt::format("{:.100} ({:.200})", code, document.get("Error.Message", ""));
  const bool is_write = request.method == "PUT" || request.method == "POST";
  const bool is_missing = !is_write && (code == "NoSuchKey" || code == "NoSuchUpload");
  const ErrorCode kind = is_missing ? ErrorCode::not_found : ErrorCode::unreachable;
  return S3Refusal{
      .error = fail(kind, "it answered {}", reason).with_hint(remedy_for(code, reply, now)),
      .may_pass = says_success || reply.status >= 500 || reply.status == 429 ||
                  code == "RequestTimeout" || code == "BadDigest" ||
                  code == "XAmzContentSHA256Mismatch"};
}

Result<S3Slice> slice_in(net::S3Reply reply, Range asked) {
  if (reply.status == status_range_past_end) return S3Slice{.object_size = asked.offset};
  S3Slice slice{.bytes = std::move(reply.body), .version = header_in(reply, "etag").value_or("")};
  if (reply.status != status_partial_content) {
    slice.object_size = slice.bytes.size();
    slice.bytes = slice.bytes.substr(std::min(asked.offset, slice.object_size), asked.length);
    return slice;
  }
  KF_LET(const std::string range, header_in(reply, "content-range"));
  const auto size = parse_number<std::uint64_t>(range.substr(range.rfind('/') + 1));
  if (!size || !range.starts_with(fmt::format("bytes {}-", asked.offset)) || *size < asked.offset ||
      slice.bytes.size() != std::min(asked.length, *size - asked.offset)) {
    return senseless_reply("the range that was asked for");
  }
  slice.object_size = *size;
  return slice;
}

Result<S3Page<Object>> objects_in(const net::S3Reply& reply) {
  KF_LET(const Xml listing, root_in(reply, "ListBucketResult"));
  S3Page<Object> page;
  for (const auto& [name, entry] : listing) {
    if (name != "Contents") continue;
    const auto size = parse_number<std::uint64_t>(entry.get("Size", ""));
    if (!size) return senseless_reply("an object's size");
    page.items.push_back({.key = entry.get("Key", ""), .size = *size});
  }
  if (listing.get("IsTruncated", "") == "true") {
    const std::string token = listing.get("NextContinuationToken", "");
    if (token.empty()) return senseless_reply("NextContinuationToken");
    page.next = {{"continuation-token", token}};
  }
  return page;
}

Result<S3Page<S3Upload>> uploads_in(const net::S3Reply& reply) {
  KF_LET(const Xml listing, root_in(reply, "ListMultipartUploadsResult"));
  S3Page<S3Upload> page;
  for (const auto& [name, entry] : listing) {
    if (name != "Upload") continue;
    page.items.push_back({.key = entry.get("Key", ""),
                          .id = entry.get("UploadId", ""),
                          .begun_at = to_the_second(entry.get("Initiated", ""))});
  }
  if (listing.get("IsTruncated", "") == "true") {
    page.next = {{"key-marker", listing.get("NextKeyMarker", "")},
                 {"upload-id-marker", listing.get("NextUploadIdMarker", "")}};
  }
  return page;
}

Result<std::optional<Time>> first_part_time_in(const net::S3Reply& reply) {
  KF_LET(const Xml parts, root_in(reply, "ListPartsResult"));
  return to_the_second(parts.get("Part.LastModified", ""));
}

Result<std::string> element_in(const net::S3Reply& reply, const std::string& path) {
  std::string text = xml_in(reply).get(path, "");
  if (text.empty()) return senseless_reply(path);
  return text;
}

Result<std::string> header_in(const net::S3Reply& reply, std::string_view name) {
  const auto found = reply.headers.find(name);
  if (found == reply.headers.end()) return senseless_reply(fmt::format("the header {}", name));
  return found->second;
}

}  // namespace kernelfarm::blob
