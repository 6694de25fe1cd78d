// Stands in for the Windows builds of git, cmake, ninja, vswhere and a compiler. It acts as the
// tool that its file is named for, and does only what one job asks of that tool.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Every repository has one commit, with no files.
int git(const Words& words) {
  if (words.front() == "rev-parse") std::cout << std::string(40, 'a') << '\n';
  if (words.front() == "read-tree") std::ofstream(variable("GIT_INDEX_FILE")) << "index";
  return 0;
}

int cmake() {
  std::cout << "-- Configuring done\n";
  return 0;
}

/// Builds its last argument with the `toycc` on PATH, through the shell.
int ninja(const Words& words) {
  return std::system(("toycc " + words.back()).c_str());
}

/// Knows one Visual Studio, of version 17.
int vswhere(const Words& words) {
  const auto range = std::find(words.begin(), words.end(), "-version");
  if (range == words.end() || range[1].starts_with("[17.")) std::cout << "C:\\Visual Studio 17\n";
  return 0;
}

/// Waits for the file that GATE names, then writes INCLUDE to its output.
int toycc(const Words& words) {
  std::cout << "compiling " << words.back() << '\n' << std::flush;
  while (!fs::exists(variable("GATE"))) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  std::ofstream(words.back()) << variable("INCLUDE");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string tool = fs::path(argv[0]).stem().string();
  const Words words(argv + 1, argv + argc);
  if (words.empty()) return 2;
  if (tool == "git") return git(words);
  if (tool == "cmake") return cmake();
  if (tool == "ninja") return ninja(words);
  if (tool == "vswhere") return vswhere(words);
  return toycc(words);
}
