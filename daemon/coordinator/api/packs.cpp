#include "packs.hpp"

#include <memory>
#include <utility>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/log.hpp"

#include "responses.hpp"

namespace kernelfarm::api {
namespace {

constexpr std::uint64_t pack_limit = 4 * gibibyte;

/// Passes the bytes on as they are, for the worker checks them too.
ByteSource watched_for_damage(Farm& farm, protocol::Pack pack, ByteSource source) {
  return [&farm, left = pack.size, sha256 = std::move(pack.sha256), source = std::move(source),
          digest = std::make_shared<Sha256>()]() mutable -> Result<std::string_view> {
    KF_LET(const std::string_view bytes, source());
    if (bytes.empty()) return bytes;
    digest->update(bytes);
    left -= bytes.size();
    if (left == 0 && digest->finish() != sha256) {
      log::warning("pack {} is damaged, and leaves the cache", sha256);
      KF_TRY(farm.store.lose_pack(sha256));
    }
    return bytes;
  };
}

}  // namespace

net::Reply receive_pack(Farm& farm, const std::string& sha256, HoldPack hold) {
  KF_LET(blob::Upload begun, farm.packs.begin_upload(sha256));
  const auto upload = std::make_shared<blob::Upload>(std::move(begun));
  const auto commit = [sha256, upload, hold = std::move(hold)]() -> net::Reply {
    // A hold also lets the job read the pack, so knowing a digest must not be enough for one.
    KF_TRY(upload->verify());
    KF_TRY(hold({.sha256 = sha256, .size = upload->size()}));
    KF_TRY(upload->commit());
    return respond_done();
  };
  return net::Receive{.limit = pack_limit,
                      .sink = [upload](std::string_view bytes) { return upload->append(bytes); },
                      .finish = commit};
}

net::Reply send_pack(Farm& farm, const std::string& sha256) {
  const Result<std::uint64_t> size = farm.packs.size_of(sha256);
  if (size.failed_with(ErrorCode::not_found)) KF_TRY(farm.store.lose_pack(sha256));
  KF_TRY(size);
  KF_LET(ByteSource source, farm.packs.read(sha256));
  return respond_file(sha256, {.size = *size,
                               .source = watched_for_damage(farm, {.sha256 = sha256, .size = *size},
                                                            std::move(source))});
}

Result<> check_pack_stored(const Farm& farm, const protocol::Pack& pack) {
  const Result<std::uint64_t> size = farm.packs.size_of(pack.sha256);
  if (!size.failed_with(ErrorCode::not_found)) KF_TRY(size);
  if (size && *size == pack.size) return {};
  return fail(ErrorCode::invalid_input, "no pack {} of {} bytes is stored", pack.sha256, pack.size)
      .with_hint("Send a pack before naming it.");
}

}  // namespace kernelfarm::api
