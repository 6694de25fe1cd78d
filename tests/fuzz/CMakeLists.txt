# Every Linux build compiles the entry, so that it keeps up with the parsers. Only a build with
# libFuzzer's instrumentation can link it.

add_library(fuzz_entry OBJECT parsers.cpp)
target_include_directories(fuzz_entry PRIVATE "${PROJECT_SOURCE_DIR}/daemon")
target_compile_options(fuzz_entry PRIVATE -O0)
target_link_libraries(fuzz_entry PUBLIC kf::cli PRIVATE kernelfarm_warnings)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_entry)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
