#include "shelved_packs.hpp"

#include <utility>

namespace kernelfarm::pipeline {

Result<> fetch_onto(const cache::Shelf& shelf, const protocol::Pack& pack, FarmPacks& farm,
                    const std::stop_token& stop) {
  if (shelf.read(pack)) return {};
  KF_LET(const protocol::Pack fetched,
         shelf.add([&](const ByteSink& sink) { return farm.fetch(pack, sink, stop); }));
  if (fetched.sha256 == pack.sha256) return {};
  return fail(ErrorCode::corrupt, "pack {:.12} arrived with another digest", pack.sha256);
}

Result<> send_from(const cache::Shelf& shelf, const protocol::Pack& pack, FarmPacks& farm,
                   const std::stop_token& stop) {
  KF_LET(ByteSource bytes, shelf.read(pack));
  return farm.send(pack, std::move(bytes), stop);
}

}  // namespace kernelfarm::pipeline
