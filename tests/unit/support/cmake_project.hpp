#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/protocol/plan.hpp"

#include "support/support.hpp"

namespace kernelfarm::test {

/// A git repository with a CMake project that needs no compiler. In its rules,
/// `rule(OUTPUT SCRIPT)` makes OUTPUT by running SCRIPT in `sh`.
class CMakeProject {
 public:
  /// Commits the rules, and gives the plan that builds them.
  protocol::Plan commit(const std::string& rules) {
    folder_.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(example NONE)
function(rule output script)
  file(WRITE "${CMAKE_BINARY_DIR}/${output}.sh" "${script}")
  add_custom_command(OUTPUT ${output} COMMAND sh ${output}.sh VERBATIM)
  add_custom_target(make_${output} ALL DEPENDS ${output})
endfunction()
)" + rules + "\n");
    git({"init", "--quiet", "--initial-branch=main"});
    git({"add", "--all"});
    git({"-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Rules"});
    return {.request = {.track_id = "main"},
            .track = {.id = "main", .repository = folder_.path().string()}};
  }

 private:
  void git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "git");
    platform::Environment environment = platform::minimal_environment();
    environment["HOME"] = folder_.path().string();
    const platform::Captured run = must(platform::capture({.arguments = std::move(arguments),
                                                           .directory = folder_.path(),
                                                           .environment = environment}));
    if (!run.exit.succeeded()) throw std::runtime_error(run.error);
  }

  TempFolder folder_;
};

}  // namespace kernelfarm::test
