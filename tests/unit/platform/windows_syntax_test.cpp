#include "windows_syntax.hpp"

#include "support/support.hpp"

namespace kernelfarm::platform::windows {
namespace {

TEST(WindowsCommandLine, QuotesOnlyWhatWouldBeSplitOrLost) {
  const std::string expected = R"(a.exe C:\x\ "" "a b\\" "say \"hi\\\"" 5%)";
  EXPECT_EQ(test::must(command_line({"a.exe", R"(C:\x\)", "", R"(a b\)", R"(say "hi\")", "5%"})),
            expected);
}

TEST(WindowsCommandLine, KeepsABatchFilesArgumentsFromCmd) {
  const std::string expected =
      R"(cmd.exe /d /e:on /v:off /s /c ""a b.bat" -c "x=1&y" """" "%%cd:~,%OS%%cd:~,%"")";
  EXPECT_EQ(test::must(batch_command_line({"a b.bat", "-c", "x=1&y", "\"", "%OS%"})), expected);
  EXPECT_THAT(batch_command_line({"a.bat", "one\ntwo"}),
              test::FailsWith(ErrorCode::invalid_input, "line break"));
}

TEST(WindowsCommandLine, IsRefusedPastTheSystemsLimit) {
  EXPECT_THAT(command_line({"a.exe", std::string(40'000, 'x')}),
              test::FailsWith(ErrorCode::too_large, "response file"));
  EXPECT_THAT(batch_command_line({"a.bat", std::string(9'000, 'x')}),
              test::FailsWith(ErrorCode::too_large, "8191"));
}

TEST(WindowsPaths, OfDrivesAndSharesHaveAnExtendedForm) {
  for (const auto& [ordinary, extended] : {std::pair(R"(C:\a b)", R"(\\?\C:\a b)"),
                                           std::pair(R"(\\host\sdk\a)", R"(\\?\UNC\host\sdk\a)")}) {
    EXPECT_EQ(extended_path(ordinary), extended);
    EXPECT_EQ(extended_path(extended), extended);
    EXPECT_EQ(ordinary_path(extended), ordinary);
  }
}

}  // namespace
}  // namespace kernelfarm::platform::windows
