#include "order_packs.hpp"

#include <string_view>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/client/worker_client.hpp"

namespace kernelfarm::worker {

Result<> OrderPacks::fetch(const protocol::Pack& pack, const ByteSink& sink,
                           const std::stop_token& stop) {
  Sha256 digest;
  const auto digesting = [&](std::string_view bytes) {
    digest.update(bytes);
    return sink(bytes);
  };
  KF_TRY(client::WorkerClient(farm_).fetch_help_inputs(order_, pack.sha256, digesting, stop));
  if (digest.finish() == pack.sha256) return {};
  return fail(ErrorCode::corrupt, "pack {} arrived with another digest", pack.sha256);
}

Result<> OrderPacks::send(const protocol::Pack& pack, ByteSource bytes,
                          const std::stop_token& stop) {
  return client::WorkerClient(farm_).put_help_result(
      order_, pack.sha256, {.size = pack.size, .source = std::move(bytes)}, stop);
}

}  // namespace kernelfarm::worker
