#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calls_win32.hpp"

namespace kernelfarm::platform::windows {

/// A pipe from a child process that is read without blocking.
class OutputPipe {
 public:
  OutputPipe() = default;
  OutputPipe(const OutputPipe&) = delete;
  OutputPipe& operator=(const OutputPipe&) = delete;
  ~OutputPipe();

  Result<> open();
  /// Inheritable. It stays open here too, so the pipe never ends: only its process does.
  [[nodiscard]] HANDLE writer() const { return writer_.get(); }
  /// Signalled when `take` has something.
  [[nodiscard]] HANDLE arrival() const { return arrival_.get(); }
  /// The next bytes, if any have arrived.
  std::optional<std::string> take();

 private:
  void start_reading();

  Handle reader_;
  Handle writer_;
  Handle arrival_;
  OVERLAPPED read_{};
  bool reading_ = false;
  std::vector<char> buffer_;
};

}  // namespace kernelfarm::platform::windows
