# What every Windows build needs, whichever its compiler.

enable_language(RC)
add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX NOGDI
  _CRT_SECURE_NO_WARNINGS)
link_libraries(advapi32 bcrypt crypt32 mswsock shell32 ws2_32)
if(MSVC)
  add_link_options(/MANIFEST:NO)
else()
  # A std::stop_callback's destructor waits on a semaphore. Without futexes, the one that
  # libstdc++ 12.2 builds on atomics can miss its wake-up, and the thread then sleeps for ever.
  add_compile_definitions(_GLIBCXX_USE_POSIX_SEMAPHORE=1)
endif()

# Every program carries the manifest, which asks for UTF-8 and long paths.
add_library(kernelfarm_manifest OBJECT daemon/windows/manifest.rc)
target_include_directories(kernelfarm_manifest PRIVATE daemon/windows)
set_source_files_properties(daemon/windows/manifest.rc PROPERTIES
  OBJECT_DEPENDS "${PROJECT_SOURCE_DIR}/daemon/windows/kernelfarm.manifest")
add_library(kernelfarm_program INTERFACE)
target_sources(kernelfarm_program INTERFACE $<TARGET_OBJECTS:kernelfarm_manifest>)
