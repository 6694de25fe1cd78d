find_program(HIP_HIPCC_EXECUTABLE hipcc PATHS ${HIP_ROOT_DIR} PATH_SUFFIXES bin NO_DEFAULT_PATH)
if(NOT HIP_HIPCC_EXECUTABLE)
  message(STATUS "HIP compiler not found, disabling the HIP kernels")
  return()
endif()

execute_process(COMMAND ${HIP_HIPCC_EXECUTABLE} --version OUTPUT_VARIABLE banner ERROR_QUIET)
string(REGEX MATCH "HIP version: ([0-9.]+)" _ "${banner}")
set(hip_version "${CMAKE_MATCH_1}")
message(STATUS "Found HIP ${hip_version}")

# Older compilers do not know RDNA 3.
if(hip_version VERSION_GREATER_EQUAL 5.5)
  list(APPEND HIP_ARCHS gfx1100)
endif()

foreach(arch IN LISTS HIP_ARCHS)
  add_custom_command(
    OUTPUT kernel_${arch}.fatbin
    COMMAND ${HIP_HIPCC_EXECUTABLE} --offload-arch=${arch} --genco ${kernel_dir}/kernel.hip
            -ffast-math -I ${PROJECT_SOURCE_DIR}/src -o kernel_${arch}.fatbin
    DEPENDS ${kernel_dir}/kernel.hip ${kernel_headers}
    VERBATIM)
  list(APPEND binaries kernel_${arch}.fatbin)
endforeach()
