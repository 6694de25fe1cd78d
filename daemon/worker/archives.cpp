#include "archives.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "kernelfarm/client/worker_client.hpp"

#include "outage.hpp"

namespace kernelfarm::worker {

sdk::FetchFromFarm archives_of(client::Farm farm) {
  return [farm = std::move(farm)](const protocol::Archive& archive, const ByteSink& sink,
                                  const std::stop_token& stop) -> Result<> {
    client::WorkerClient client(farm);
    Outage outage("fetch the SDK archive " + archive.file_name);
    std::uint64_t delivered = 0;
    Result<> accepted;
    while (true) {
      // Each try starts from the first byte, and the sink must see none twice.
      std::uint64_t to_skip = delivered;
      const auto resume = [&](std::string_view bytes) {
        const auto seen = static_cast<std::size_t>(std::min<std::uint64_t>(to_skip, bytes.size()));
        to_skip -= seen;
        bytes.remove_prefix(seen);
        delivered += bytes.size();
        if (!bytes.empty()) accepted = sink(bytes);
        return accepted;
      };
      Result<> fetched = client.fetch_archive(archive.sha256, resume, stop);
      KF_TRY(accepted);
      if (!fetched.failed_with(ErrorCode::unreachable)) return fetched;
      if (!outage.wait_out(fetched.error(), stop)) return fetched;
    }
  };
}

}  // namespace kernelfarm::worker
