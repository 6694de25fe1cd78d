find_program(CUDA_NVCC_EXECUTABLE nvcc PATHS ${CUDA_TOOLKIT_ROOT_DIR} PATH_SUFFIXES bin
             NO_DEFAULT_PATH)
if(NOT CUDA_NVCC_EXECUTABLE)
  message(STATUS "CUDA compiler not found, disabling the CUDA kernels")
  return()
endif()

execute_process(COMMAND ${CUDA_NVCC_EXECUTABLE} --version OUTPUT_VARIABLE banner)
string(REGEX MATCH "V([0-9.]+)" _ "${banner}")
message(STATUS "Found CUDA ${CMAKE_MATCH_1}")

foreach(arch IN LISTS CUDA_ARCHS)
  add_custom_command(
    OUTPUT kernel_${arch}.cubin
    COMMAND ${CUDA_NVCC_EXECUTABLE} -arch=${arch} --cubin ${kernel_dir}/kernel.cu
            -m64 --use_fast_math -I ${PROJECT_SOURCE_DIR}/src -o kernel_${arch}.cubin
    DEPENDS ${kernel_dir}/kernel.cu ${kernel_headers}
    VERBATIM)
  list(APPEND binaries kernel_${arch}.cubin)
endforeach()
