#include "kernelfarm/net/proxy.hpp"

#include "support/support.hpp"

namespace kernelfarm::net {
namespace {

bool goes_by_proxy(const char* url, const char* no_proxy) {
  const platform::Environment environment{{"HTTPS_PROXY", "proxy:3128"}, {"no_proxy", no_proxy}};
  return test::must(proxy_for(test::must(parse_url(url)), environment)).has_value();
}

TEST(Proxy, IsSkippedForWhatNoProxyCovers) {
  for (const char* entry : {"*", "lab.test", ".lab.test", "*.LAB.test", "a, farm.lab.test:443"}) {
    EXPECT_FALSE(goes_by_proxy("https://farm.lab.test", entry)) << entry;
  }
  for (const char* entry : {"", "ab.test", "farm.lab.test:80", "10.0.0.0/8"}) {
    EXPECT_TRUE(goes_by_proxy("https://farm.lab.test", entry)) << entry;
  }
  EXPECT_FALSE(goes_by_proxy("https://10.1.2.3", "10.0.0.0/8"));
  EXPECT_TRUE(goes_by_proxy("https://11.1.2.3", "10.0.0.0/8"));
}

TEST(Proxy, IsSkippedForLoopbackAndForTheOtherScheme) {
  for (const char* url : {"https://localhost", "https://127.0.0.2", "https://[::1]", "http://a"}) {
    EXPECT_FALSE(goes_by_proxy(url, "")) << url;
  }
  EXPECT_TRUE(goes_by_proxy("https://127.0.0.1.lab.test", ""));
}

}  // namespace
}  // namespace kernelfarm::net
