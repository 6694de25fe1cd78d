find_program(OPENCL_CLANG_EXECUTABLE NAMES clang clang-17 clang-15 PATHS ${HIP_ROOT_DIR}
             PATH_SUFFIXES bin llvm/bin NO_DEFAULT_PATH)
find_path(OPENCL_DEVICE_LIBS opencl.bc PATHS ${HIP_ROOT_DIR}
          PATH_SUFFIXES amdgcn/bitcode lib/x86_64-linux-gnu/amdgcn/bitcode NO_DEFAULT_PATH)
if(NOT OPENCL_CLANG_EXECUTABLE OR NOT OPENCL_DEVICE_LIBS)
  message(STATUS "HIP's clang or device libraries not found, disabling the OpenCL kernel")
  return()
endif()

list(GET HIP_ARCHS 0 arch)
add_custom_command(
  OUTPUT tonemap_${arch}.hsaco
  COMMAND ${OPENCL_CLANG_EXECUTABLE} -x cl -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu=${arch}
          --rocm-device-lib-path=${OPENCL_DEVICE_LIBS} -O2 ${kernel_dir}/tonemap.cl
          -o tonemap_${arch}.hsaco
  DEPENDS ${kernel_dir}/tonemap.cl
  VERBATIM)
list(APPEND binaries tonemap_${arch}.hsaco)
