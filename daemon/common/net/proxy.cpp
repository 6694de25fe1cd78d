#include "kernelfarm/net/proxy.hpp"

#include <boost/asio/ip/address.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "kernelfarm/base/text.hpp"

#include "url.hpp"
#include "wire.hpp"

namespace kernelfarm::net {
namespace {

namespace ip = boost::asio::ip;

std::optional<ip::address> address_in(std::string_view text) {
  boost::system::error_code invalid;
  ip::address address = ip::make_address(without_brackets(text), invalid);
  if (invalid) return std::nullopt;
  return address;
}

/// The variable in lower case, else in upper case, else nothing.
std::string proxy_setting(const platform::Environment& environment, const std::string& name) {
  auto found = environment.find(name);
  if (found == environment.end()) found = environment.find(to_upper(name));
  return found == environment.end() ? "" : std::string(trim(found->second));
}

/// `network` is like "10.0.0.0/8".
bool is_in_network(std::string_view host, std::string_view network) {
  constexpr unsigned address_bits = 32;
  const std::size_t slash = network.find('/');
  const auto address = address_in(host);
  const auto base = address_in(network.substr(0, slash));
  const auto bits = parse_number<unsigned>(network.substr(slash + 1));
  if (!address || !base || !bits || !address->is_v4() || !base->is_v4()) return false;
  const std::uint64_t difference = address->to_v4().to_uint() ^ base->to_v4().to_uint();
  return *bits <= address_bits && difference >> (address_bits - *bits) == 0;
}

/// Whether one entry of `no_proxy` covers `url`.
bool exempts(std::string_view entry, const Url& url) {
  if (entry == "*") return true;
  if (contains(entry, "/")) return is_in_network(url.host, entry);
  if (const auto address = address_in(entry)) return address == address_in(url.host);
  if (entry.ends_with(":" + url.port)) entry.remove_suffix(url.port.size() + 1);
  entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
  return !entry.empty() && ("." + to_lower(url.host)).ends_with("." + to_lower(entry));
}

}  // namespace

bool is_loopback(std::string_view host) {
  const auto address = address_in(host);
  return address ? address->is_loopback() : to_lower(host) == "localhost";
}

Result<std::optional<Proxy>> proxy_for(const Url& url, const platform::Environment& environment) {
  const std::string variable = url.is_secure ? "https_proxy" : "http_proxy";
  const std::string setting = proxy_setting(environment, variable);
  const auto entries = split(replace_all(proxy_setting(environment, "no_proxy"), " ", ","), ',');
  const auto covers = [&](const std::string& entry) { return exempts(entry, url); };
  if (setting.empty() || is_loopback(url.host) ||
      std::any_of(entries.begin(), entries.end(), covers)) {
    return std::optional<Proxy>();
  }
  std::optional<Proxy> proxy = parse_proxy(setting);
  if (proxy) return proxy;
  return fail(ErrorCode::invalid_input, "{} is not the URL of an HTTP proxy", variable)
      .with_hint("Use http://[USER:PASSWORD@]HOST:PORT, and percent-encode the password.");
}

}  // namespace kernelfarm::net
