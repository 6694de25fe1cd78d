#pragma once

#include <stop_token>
#include <string>

#include "kernelfarm/net/http.hpp"

namespace kernelfarm::net {

/// Posts to somebody else's http(s) URL, and gives the reply's status. It follows no redirect, so
/// the headers reach no other server. A fault of the network is `unreachable`.
Result<int> post(const std::string& url, const Headers& headers, const std::string& body,
                 const std::stop_token& stop);

}  // namespace kernelfarm::net
