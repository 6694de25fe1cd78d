// Plays a vendor's silent installer: Setup.exe -install -log FILE EXIT_CODE

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() != 4 || arguments[0] != "-install" || arguments[1] != "-log") return 87;

  std::ofstream log(arguments[2], std::ios::binary);
  log << "\xFF\xFE";
  for (const char letter : std::string("Setup has finished\r\n")) {
    log << letter << '\0';
  }

  std::filesystem::create_directories("C:\\ProgramData\\Toy\\toy_sdk_1.0\\bin");
  std::ofstream("C:\\ProgramData\\Toy\\toy_sdk_1.0\\bin\\toycc.txt") << "toy";
  return std::stoi(arguments[3]);
}
