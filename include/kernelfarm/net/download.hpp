#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "kernelfarm/base/bytes.hpp"

namespace kernelfarm::net {

/// Streams somebody else's http(s) or file URL into `sink`, following redirects. A missing file is
/// `not_found`; a fault of the network or the server is `unreachable`.
Result<> download(const std::string& url, const ByteSink& sink, const std::stop_token& stop);

/// The same without the first `offset` bytes, which a server that knows `Range` does not send.
Result<> download_from(const std::string& url, std::uint64_t offset, const ByteSink& sink,
                       const std::stop_token& stop);

}  // namespace kernelfarm::net
