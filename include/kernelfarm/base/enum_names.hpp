#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kernelfarm {

/// Every enumerator of a described enum, with its name as users see it: `sdk_missing` is
/// "sdk-missing".
template <class Enum>
const std::vector<std::pair<Enum, std::string>>& enum_names() {
  static const auto names = [] {
    std::vector<std::pair<Enum, std::string>> found;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>([&](auto enumerator) {
      std::string& name = found.emplace_back(enumerator.value, enumerator.name).second;
      std::replace(name.begin(), name.end(), '_', '-');
    });
    return found;
  }();
  return names;
}

template <class Enum>
std::vector<std::string> names_of() {
  std::vector<std::string> names;
  for (const auto& entry : enum_names<Enum>()) {
    names.push_back(entry.second);
  }
  return names;
}

template <class Enum>
std::string_view name_of(Enum value) {
  for (const auto& [candidate, name] : enum_names<Enum>()) {
    if (candidate == value) return name;
  }
  return "unknown";
}

template <class Enum>
std::optional<Enum> enum_named(std::string_view name) {
  for (const auto& [value, candidate] : enum_names<Enum>()) {
    if (candidate == name) return value;
  }
  return std::nullopt;
}

}  // namespace kernelfarm
