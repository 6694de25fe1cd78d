#pragma once

#include <stop_token>

#include "kernelfarm/cache/shelf.hpp"
#include "kernelfarm/pipeline/farm_link.hpp"

namespace kernelfarm::pipeline {

/// Puts one of the farm's packs on the shelf, unless it is there already.
Result<> fetch_onto(const cache::Shelf& shelf, const protocol::Pack& pack, FarmPacks& farm,
                    const std::stop_token& stop);

Result<> send_from(const cache::Shelf& shelf, const protocol::Pack& pack, FarmPacks& farm,
                   const std::stop_token& stop);

}  // namespace kernelfarm::pipeline
