#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "kernelfarm/platform/file.hpp"

namespace kernelfarm::coordinator {

struct Options {
  fs::path config_file;
  fs::path data_folder;
  std::string listen = "127.0.0.1:8470";
  std::chrono::seconds lease{90};
  /// Called several times a second, for as long as the store answers.
  std::function<void()> on_leases_checked = [] {};
};

/// Serves the farm from `start` until it is destroyed.
class Coordinator {
 public:
  static Result<std::unique_ptr<Coordinator>> start(const Options& options);
  virtual ~Coordinator() = default;
  [[nodiscard]] virtual std::string url() const = 0;
  /// Reads the configuration file again. If that fails, the old configuration stays.
  virtual Result<> reload() = 0;
};

}  // namespace kernelfarm::coordinator
