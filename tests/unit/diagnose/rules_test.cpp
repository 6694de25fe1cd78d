#include "rules.hpp"

#include <initializer_list>
#include <set>
#include <string>

#include "diagnosis.hpp"
#include "pattern.hpp"

namespace kernelfarm::diagnose {
namespace {

/// Each wording must be known both in a failed edge and on its own.
void expect_category(Category category, std::initializer_list<std::string> wordings) {
  for (const std::string& wording : wordings) {
    EXPECT_EQ(name_of(failure_of(wording).category), name_of(category)) << wording;
    EXPECT_EQ(name_of(summary_of(wording).category), name_of(category)) << wording;
  }
}

TEST(Rules, EveryFormCompilesAndEveryCategoryHasAHint) {
  std::set<Category> hinted{Category::none, Category::unknown};
  for (const Rule& rule : all_rules()) {
    for (const auto form : rule.forms) {
      EXPECT_TRUE(Pattern(form).valid()) << form;
      EXPECT_FALSE(Pattern(form).matches("")) << form;
    }
    EXPECT_EQ(rule.hint.empty(), rule.category == Category::unknown);
    hinted.insert(rule.category);
  }
  EXPECT_EQ(hinted.size(), enum_names<Category>().size());
}

TEST(Rules, KnowSourceErrors) {
  expect_category(Category::source_error,
                  {"k.cu(1): error: identifier \"nope\" is undefined",
                   "k.cu(4): error #20011-D: calling a __host__ function is not allowed",
                   "k.cpp:1:10: fatal error: gone.h: No such file or directory",
                   "k.cpp:3:1: error: static assertion failed: internal error, out of memory",
                   "k.cpp:3:7: error: unused variable 'x' [-Werror,-Wunused-variable]",
                   "C:\\Program Files (x86)\\k.h(7,2): error C2065: \"x\": nichtdeklariert",
                   "ptxas k.ptx, line 21; error   : Unknown modifier '.op'"});
}

TEST(Rules, KnowLinkErrors) {
  expect_category(Category::link_error,
                  {"lld: error: undefined hidden symbol: f()",
                   "/usr/bin/ld: cannot find -lnope: No such file or directory",
                   "ptxas fatal   : Unresolved extern function '_Z1fv'",
                   "nvlink error   : Multiple definition of 'f' in 'a.o', first defined in 'b.o'",
                   "nvlink fatal   : elfLink internal error",
                   "llvm-link-19: m.cpp:1:1: error: expected top-level entity",
                   "LINK : fatal error LNK1181: cannot open input file 'z.lib'"});
}

TEST(Rules, KnowFaultsOfTheToolchain) {
  expect_category(Category::code_object_mismatch,
                  {"error: linking module flags 'amdhsa_code_object_version': IDs have conflicting",
                   "lld: error: incompatible ABI version: a.o",
                   "ptxas k.ptx, line 9; fatal   : Unsupported .version 8.5; current is '8.2'"});
  expect_category(Category::unsupported_arch,
                  {"nvcc fatal   : Unsupported gpu architecture 'sm_61'",
                   "ptxas fatal   : Value 'sm_30' is not defined for option 'gpu-name'",
                   "k.hip:3:21: error: '__builtin_amdgcn_sdot4' needs target feature dot1-insts"});
  expect_category(Category::host_compiler_mismatch,
                  {"host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions",
                   "/usr/include/c++/14/type_traits(529): error: type name is not allowed",
                   "nvcc fatal   : Failed to preprocess host compiler properties."});
  expect_category(
      Category::sdk_missing,
      {"k.cpp:1:10: fatal error: 'hip/hip_runtime.h' file not found",
       "k.cpp:1:10: fatal error: optix.h: No such file or directory",
       "k.cpp(1): fatal error C1083: Datei kann nicht geoeffnet werden: \"cuda.h\"",
       "'hipcc' is not recognized as an internal or external command,",
       "ninja: error: '/sdk/bin/nvcc', needed by 'k.cubin', missing and no known rule"});
  expect_category(Category::device_libs_missing,
                  {"clang++-19: error: cannot find ROCm device library; provide its path",
                   "lld: error: undefined hidden symbol: __ocml_sin_f32"});
  expect_category(Category::compiler_crash,
                  {"k.cpp:9:1: internal compiler error: in tsubst, at cp/pt.cc:1",
                   "k.cpp(3): fatal error C1001: Interner Compilerfehler.",
                   "clang: error: unable to execute command: Segmentation fault"});
}

TEST(Rules, KnowLimitsOfTheMachineAndTheDevice) {
  expect_category(Category::out_of_memory,
                  {"g++: fatal error: Killed signal terminated program cc1plus",
                   "cc1plus: out of memory allocating 65536 bytes",
                   "nvcc error   : 'cicc' died due to signal 9 (Kill signal)",
                   "clang: error: unable to execute command: Killed",
                   "k.cpp(1): fatal error C1060: Kein Heapspeicher"});
  expect_category(Category::disk_full,
                  {"k.cpp:1:32: fatal error: error closing k.s: No space left on device",
                   "fatal: write error: Disk quota exceeded"});
  expect_category(Category::timeout,
                  {"command timed out: 1200 seconds without output running ninja",
                   "slurmstepd: error: *** JOB 7 ON n1 CANCELLED DUE TO TIME LIMIT ***"});
  expect_category(Category::filesystem_error,
                  {"Fatal error: can't create /no/m.o: No such file or directory",
                   "error: unable to open output file '/no/m.o': 'No such file or directory'",
                   "/bin/sh: 1: ./generate: Permission denied"});
  expect_category(Category::resource_limit,
                  {"ptxas error   : Entry function 'k' uses too much shared data (0x61a7c bytes)",
                   "error: <unknown>:0:0: stack frame size (4000016) exceeds limit (262112)",
                   "k.cu(1): Error: Formal parameter space overflowed (40000 bytes required)"});
}

TEST(Rules, KnowFaultsBeforeTheBuild) {
  expect_category(Category::configure_error,
                  {"ninja: error: unknown target 'kernel'", "nvcc fatal   : Unknown option '--x'"});
  expect_category(Category::checkout_error,
                  {"fatal: couldn't find remote ref refs/pull/9/head",
                   "git@git.example.org: Permission denied (publickey).",
                   "fatal: unable to access 'https://git.example.org/': Connection timed out",
                   "Error downloading object: a.bin (1a2b3c4): Smudge error: [404]"});
}

}  // namespace
}  // namespace kernelfarm::diagnose
