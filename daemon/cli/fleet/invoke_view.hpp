#pragma once

#include <map>
#include <string>

#include "kernelfarm/protocol/invocation.hpp"

#include "output/console.hpp"

namespace kernelfarm::cli {

/// Gathers an invocation's pieces, and shows each line behind its worker's name as it comes.
class InvocationView {
 public:
  explicit InvocationView(Console& console) : console_(console) {}

  void add(const protocol::RunResult& piece);
  /// In the order of the workers' names.
  [[nodiscard]] protocol::RunResults results() const;

 private:
  struct Run {
    protocol::RunResult result;
    std::size_t output_shown = 0;
    std::size_t errors_shown = 0;
  };

  Console& console_;
  std::map<std::string, Run> runs_;
};

/// A line for each worker. One that is pending would run the script.
std::string results_table(const protocol::RunResults& runs, Palette palette);

}  // namespace kernelfarm::cli
