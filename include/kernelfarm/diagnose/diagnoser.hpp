#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kernelfarm/protocol/job.hpp"
#include "kernelfarm/protocol/summary.hpp"

namespace kernelfarm::diagnose {

/// What the job knows and its log does not say.
struct Context {
  std::string source_root;   ///< Files below it are reported relative to it.
  std::string build_folder;  ///< What the tools' relative paths start from.
  std::string cmake_source;  ///< The folder of the top CMakeLists.txt, if not `source_root`.
};

/// Reads a build's log as it is written, in bounded memory, and says why the build failed.
class Diagnoser {
 public:
  explicit Diagnoser(Context context = {});
  ~Diagnoser();

  /// Takes any bytes, cut anywhere.
  void feed(std::string_view bytes);

  /// Ninja's latest `[37/39]`.
  [[nodiscard]] std::optional<protocol::Progress> progress() const;

  /// The failures so far, as if the log ended here. Feeding may go on afterwards.
  [[nodiscard]] protocol::Summary summary() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernelfarm::diagnose
