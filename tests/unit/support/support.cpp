#include "support/support.hpp"

#include <fstream>
#include <sstream>
#include <thread>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/base/time.hpp"

namespace kernelfarm::test {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

TempFolder::TempFolder() : path_(fs::temp_directory_path() / ("kf tést " + random_hex(6))) {
  fs::create_directories(path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(const fs::path& name, std::string_view bytes) {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string contents_of(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return bytes.str();
}

bool eventually(const std::function<bool()>& condition) {
  for (const Stopwatch waited; waited.elapsed() < 1min; std::this_thread::sleep_for(5ms)) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace kernelfarm::test
