#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kernelfarm::config {

/// Workers that Slurm starts on demand. Its paths are as the nodes see them.
struct Pool {
  std::string name;
  std::string service_env_id = "LOCAL";
  std::string platform = "linux-amd64";
  int max_workers = 1;
  std::chrono::seconds poll = std::chrono::seconds(10);  ///< How often Slurm is asked.

  // What each allocation asks for.
  std::optional<std::string> partition;
  std::chrono::seconds time_limit = std::chrono::hours(1);
  /// How long before the time limit the worker is told to hand its job back.
  std::chrono::seconds notice = std::chrono::minutes(2);
  int cores = 1;
  std::optional<std::uint64_t> memory_bytes;
  std::vector<std::string> sbatch_options;
  std::string output_folder;

  // How its worker is started.
  std::vector<std::string> setup;      ///< Lines of bash.
  std::optional<std::string> program;  ///< Else where the coordinator has its own.
  std::vector<std::string> coordinator_urls;
  std::optional<std::string> tls_ca;
  std::optional<std::string> tls_fingerprint;
  bool allow_plain_http = false;
  std::optional<std::string> scratch_folder;  ///< Else the node's TMPDIR.
  std::optional<std::string> sdk_store;
  std::chrono::seconds idle_time = std::chrono::minutes(5);
  std::vector<std::string> worker_options;

  /// How long a worker can count on, as Slurm may give its notice a minute early.
  [[nodiscard]] std::chrono::seconds working_time() const {
    return time_limit - notice - std::chrono::minutes(1);
  }
};

}  // namespace kernelfarm::config
