#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "kernelfarm/base/enum_names.hpp"
#include "kernelfarm/base/result.hpp"

namespace kernelfarm {

template <class T>
std::ostream& operator<<(std::ostream& out, const Result<T>& result) {
  if (result) return out << "success";
  return out << name_of(result.error().code) << ": " << result.error().text();
}

namespace test {

/// The value of a result that the test relies on. An error fails the test with its text.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().text());
  return *std::move(result);
}

/// Matches a result that failed with `code`, and whose message or hint holds `text`.
MATCHER_P2(FailsWith, code, text, "") {
  return arg.failed_with(code) && arg.error().text().find(text) != std::string::npos;
}

/// A new folder, with a space and an accent in its path, removed at the end of the test.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Writes a file below the folder, with its parents, and gives its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes);

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& file);

/// Whether `condition` comes true within a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace test
}  // namespace kernelfarm
