#pragma once

#include "kernelfarm/client/connection.hpp"
#include "kernelfarm/sdk/store.hpp"

namespace kernelfarm::worker {

/// Fetches the SDK archives that the coordinator serves. An outage only delays the stream.
sdk::FetchFromFarm archives_of(client::Farm farm);

}  // namespace kernelfarm::worker
