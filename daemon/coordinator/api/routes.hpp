#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "call.hpp"

namespace kernelfarm::api {

struct Route {
  std::string_view method;
  std::string_view pattern;           ///< `{name}` takes one segment, and `{name...}` all the rest.
  std::optional<store::Scope> scope;  ///< What the caller's token must allow, if it needs one.
  net::Reply (*handle)(const Call&) = nullptr;
};

const std::vector<Route>& routes();

}  // namespace kernelfarm::api
