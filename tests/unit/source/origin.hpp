#pragma once

#include <string>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/folder.hpp"
#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/source/checkout.hpp"

#include "support/support.hpp"

namespace kernelfarm::source {

/// Runs git in `folder` as a developer would, and gives its output.
inline std::string git_in(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c",
                    "commit.gpgsign=false"});
  const auto ran = test::must(platform::capture({.arguments = arguments,
                                                 .directory = folder,
                                                 .environment = platform::minimal_environment()}));
  if (!ran.exit.succeeded()) throw std::runtime_error(join(arguments, " ") + ": " + ran.error);
  return std::string(trim(ran.output));
}

/// A real repository to check out from.
class Origin {
 public:
  explicit Origin(fs::path folder) : folder_(std::move(folder)) {
    fs::create_directories(folder_);
    git({"init", "--initial-branch=main"});
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  std::string git(const std::vector<std::string>& arguments) { return git_in(folder_, arguments); }

  /// Commits one file with whatever is staged, and gives the commit's id.
  std::string commit(const std::string& file, std::string_view bytes) {
    test::must(platform::write_file(folder_ / file, bytes));
    git({"add", "--force", file});
    git({"commit", "--allow-empty", "-m", file});
    return git({"rev-parse", "HEAD"});
  }

  /// Moves the last `count` commits from the branch to a patch.
  void make_patch(int patch_id, int count = 1) {
    git({"update-ref", fmt::format("refs/pull/{}/head", patch_id), "HEAD"});
    git({"reset", "--hard", fmt::format("HEAD~{}", count)});
  }

  void add_submodule(const std::string& path, const std::string& url, const std::string& pinned,
                     const std::string& update = "checkout") {
    git({"config", "-f", ".gitmodules", "submodule." + path + ".path", path});
    git({"config", "-f", ".gitmodules", "submodule." + path + ".url", url});
    git({"config", "-f", ".gitmodules", "submodule." + path + ".update", update});
    git({"update-index", "--add", "--cacheinfo", "160000", pinned, path});
    commit(".gitmodules", test::contents_of(folder_ / ".gitmodules"));
  }

  void keep_in_lfs(const std::string& pattern) {
    git({"lfs", "install", "--local"});
    commit(".gitattributes", pattern + " filter=lfs -text\n");
  }

 private:
  fs::path folder_;
};

/// A track whose branch has one commit, with `kernel.cu` in it.
class CheckoutTest : public ::testing::Test {
 protected:
  Result<Checkout> try_checkout(const std::stop_token& stop = {}) {
    log.clear();
    return check_out(plan, clone, [&](std::string_view bytes) { log += bytes; }, stop);
  }
  Checkout checkout() { return test::must(try_checkout()); }

  [[nodiscard]] std::string file(const fs::path& name) const {
    return test::contents_of(clone.tree / name);
  }
  [[nodiscard]] std::vector<std::string> names_in(const fs::path& name) const {
    std::vector<std::string> names;
    for (const auto& entry : test::must(platform::list_folder(clone.tree / name))) {
      names.push_back(entry.filename().string());
    }
    return names;
  }

  test::TempFolder temp;
  Origin origin{temp / "origin"};
  std::string first = origin.commit("kernel.cu", "first");
  protocol::Plan plan{.track = {.id = "vexp", .repository = origin.folder().string()}};
  Clone clone{.git_folder = temp / "git", .tree = temp / "tree"};
  std::string log;
};

}  // namespace kernelfarm::source
