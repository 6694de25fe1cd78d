#include "omissions.hpp"

#include "support/support.hpp"

namespace kernelfarm::pipeline {
namespace {

TEST(Omissions, QuotesWhatConcernsGpuToolsBeforeAnythingElse) {
  Omissions omissions;
  omissions.feed("-- USD not found, disabling WITH_USD\r\n-- HIP compiler not fo");
  omissions.feed("und, disabling WITH_CYCLES_HIP_BINARIES\r\n");
  omissions.feed("-- CUDA binaries for sm_89 require CUDA 11.1+, skipped.\n");
  EXPECT_EQ(omissions.explain("no kernel").message,
            "no kernel; CMake said:\n"
            "  HIP compiler not found, disabling WITH_CYCLES_HIP_BINARIES\n"
            "  CUDA binaries for sm_89 require CUDA 11.1+, skipped.");
  EXPECT_EQ(omissions.category(), protocol::Category::sdk_missing);
}

TEST(Omissions, TakesNoReasonFromAHealthyConfigure) {
  Omissions omissions;
  omissions.feed(
      "-- Looking for cuda_fp8.h - not found\n"
      "-- Check for working CUDA compiler: /sdk/bin/nvcc - skipped\n"
      "-- Could NOT find Chipmunk (missing: CHIPMUNK_LIBRARY)\n");
  EXPECT_EQ(omissions.explain("no kernel").message, "no kernel");
  EXPECT_EQ(omissions.category(), protocol::Category::configure_error);
}

}  // namespace
}  // namespace kernelfarm::pipeline
