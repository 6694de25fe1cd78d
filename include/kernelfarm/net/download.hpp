#pragma once

#include <stop_token>
#include <string>

#include "kernelfarm/base/bytes.hpp"

namespace kernelfarm::net {

/// Streams somebody else's http(s) or file URL into `sink`, following redirects. A missing file is
/// `not_found`; a fault of the network or the server is `unreachable`.
Result<> download(const std::string& url, const ByteSink& sink, const std::stop_token& stop);

}  // namespace kernelfarm::net
