#include <cstddef>
#include <map>
#include <string_view>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/cache/fingerprint.hpp"

namespace kernelfarm::cache {
namespace {

constexpr std::size_t most_differences = 3;

/// These follow from the other ingredients, so they explain a miss only where nothing else does.
bool is_consequence(std::string_view name) {
  return name == "steps" || name == "preprocessed text";
}

std::string subject_of(const std::string& name, const Surroundings& surroundings) {
  if (name.starts_with("sdk ")) return "the SDK " + name.substr(4);
  if (name == "steps") return "the compiler's steps";
  if (!name.starts_with("file ") && !name.starts_with("program ")) return "the " + name;
  std::string path = name.substr(name.find(' ') + 1);
  for (const std::string& folder : {surroundings.build_folder, surroundings.source_folder}) {
    const std::string root = fs::path(folder).generic_string() + "/";
    if (!folder.empty() && path.starts_with(root)) return path.substr(root.size());
  }
  return path;
}

/// Gives no value, since these sentences go into logs.
std::vector<std::string> differences(const std::vector<Ingredient>& before,
                                     const std::vector<Ingredient>& now,
                                     const Surroundings& surroundings, bool consequences) {
  std::map<std::string, std::string> old_values;
  for (const auto& [name, value] : before)
    old_values[name] = value;
  std::vector<std::string> found;
  const auto note = [&](const std::string& name, std::string_view what) {
    if (is_consequence(name) != consequences) return;
    found.push_back(fmt::format("{} {}", subject_of(name, surroundings), what));
  };
  for (const auto& [name, value] : now) {
    const auto old = old_values.extract(name);
    if (old.empty() || old.mapped() != value) note(name, old.empty() ? "is new" : "changed");
  }
  for (const auto& gone : old_values)
    note(gone.first, "is no longer used");
  return found;
}

}  // namespace

std::string explain_miss(const std::vector<Ingredient>& before, const std::vector<Ingredient>& now,
                         const Surroundings& surroundings) {
  std::vector<std::string> found = differences(before, now, surroundings, false);
  if (found.empty()) found = differences(before, now, surroundings, true);
  if (found.empty()) return "nothing changed";
  if (found.size() > most_differences) {
    const std::size_t more = found.size() - most_differences;
    found.resize(most_differences);
    found.push_back(fmt::format("and {} more", more));
  }
  return join(found, ", ");
}

}  // namespace kernelfarm::cache
