#include "origin.hpp"

namespace kernelfarm::source {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Healing = CheckoutTest;

TEST_F(Healing, NothingThatTheLastJobLeftSurvives) {
  origin.commit(".gitignore", "*.o\n");
  origin.commit("src/util.h", "util");
  checkout();
  const auto written = fs::last_write_time(clone.tree / "kernel.cu");
  temp.write("tree/kernel.cu", "FIRST");
  fs::last_write_time(clone.tree / "kernel.cu", written);
  fs::remove(clone.tree / "src/util.h");
  temp.write("tree/src/ignored.o", "");
  temp.write("tree/src/.gitattributes", "* text eol=crlf\n");
  temp.write("tree/src/.git/config", "");
  Origin(clone.tree / "nested").commit("file", "");
  fs::remove(clone.tree / ".git");
  temp.write("tree/.git/HEAD", "planted");

  checkout();
  EXPECT_THAT(names_in("."), ElementsAre(".git", ".gitignore", "kernel.cu", "src"));
  EXPECT_THAT(names_in("src"), ElementsAre("util.h"));
  EXPECT_EQ(file("kernel.cu"), "first");
  EXPECT_EQ(git_in(clone.tree, {"status", "--porcelain"}), "");
  EXPECT_THAT(log, Not(HasSubstr("Cloning again")));
}

TEST_F(Healing, WhatABuildDoesWithGitHasNoEffect) {
  checkout();
  git_in(clone.tree, {"update-index", "--skip-worktree", "kernel.cu"});
  git_in(clone.tree, {"config", "url./nowhere.insteadOf", plan.track.repository});
  temp.write("tree/kernel.cu", "hidden change");
  const auto hook = temp.write("git/repository/hooks/reference-transaction", "#!/bin/sh\nexit 1\n");
  fs::permissions(hook, fs::perms::owner_all);
  const auto second = origin.commit("other.cu", "");
  EXPECT_EQ(checkout().commit_id, second);
  EXPECT_EQ(file("kernel.cu"), "first");
  EXPECT_THAT(log, Not(HasSubstr("Cloning again")));
}

TEST_F(Healing, NewAttributesApplyToUnchangedFiles) {
  origin.commit("run.bat", "echo\n");
  checkout();
  origin.commit(".gitattributes", "*.bat text eol=crlf\n");
  checkout();
  EXPECT_EQ(file("run.bat"), "echo\r\n");
}

TEST_F(Healing, StaleLocksNeedNoNewClone) {
  checkout();
  const auto index = test::must(platform::list_folder(temp / "git/repository/indexes")).at(0);
  temp.write(index.string() + ".lock", "");
  for (const std::string name : {"index", "config", "HEAD", "packed-refs", "refs/farm/branch"}) {
    temp.write("git/repository/" + name + ".lock", "");
  }
  const auto second = origin.commit("kernel.cu", "second");
  EXPECT_EQ(checkout().commit_id, second);
  EXPECT_THAT(log, Not(HasSubstr("Cloning again")));
}

TEST_F(Healing, AnyPartOfTheCloneMayBeLostOrGarbled) {
  for (const bool garble : {false, true}) {
    for (const std::string part : {"repository/objects", "repository/refs", "repository/indexes",
                                   "repository/HEAD", "repository/config", "."}) {
      checkout();
      std::vector<fs::path> victims;
      for (const auto& entry : fs::recursive_directory_iterator(clone.git_folder)) {
        const auto name = entry.path().lexically_relative(clone.git_folder).generic_string();
        if (entry.is_regular_file() && (part == "." || name.starts_with(part))) {
          victims.push_back(entry.path());
        }
      }
      for (const auto& victim : victims) {
        test::must(platform::remove_tree(victim));
        if (garble) temp.write(victim, "garbage");
      }
      const auto head = origin.commit("kernel.cu", part);
      const auto healed = try_checkout();
      ASSERT_TRUE(healed) << part << "\n" << log;
      EXPECT_EQ(healed->commit_id, head);
      EXPECT_EQ(file("kernel.cu"), part);
    }
  }
}

TEST_F(Healing, ARepositoryAroundTheCloneIsLeftAlone) {
  Origin parent(temp / "parent");
  const auto parent_head = parent.commit("notes.txt", "committed");
  temp.write("parent/notes.txt", "edited");
  clone = {.git_folder = parent.folder() / "git", .tree = parent.folder() / "tree"};
  checkout();
  fs::remove(clone.tree / ".git");
  test::must(platform::remove_tree(clone.git_folder / "repository/objects"));
  EXPECT_EQ(checkout().commit_id, first);
  EXPECT_EQ(parent.git({"rev-parse", "HEAD"}), parent_head);
  EXPECT_EQ(test::contents_of(parent.folder() / "notes.txt"), "edited");
}

}  // namespace
}  // namespace kernelfarm::source
