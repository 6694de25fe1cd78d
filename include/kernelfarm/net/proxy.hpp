#pragma once

#include <optional>
#include <string_view>

#include "kernelfarm/net/http_client.hpp"
#include "kernelfarm/platform/process.hpp"

namespace kernelfarm::net {

/// Whether a URL's host is this machine by its very spelling. It looks nothing up.
bool is_loopback(std::string_view host);

/// What `http_proxy`, `https_proxy` and `no_proxy` say about `url`. Loopback never has a proxy.
Result<std::optional<Proxy>> proxy_for(const Url& url, const platform::Environment& environment);

}  // namespace kernelfarm::net
