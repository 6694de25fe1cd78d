# A tiny renderer's GPU kernels, built as Cycles builds its own: one custom command for each
# architecture, with no depfile, and a backend that is quietly left out when its SDK is missing.
cmake_minimum_required(VERSION 3.20)
project(glint LANGUAGES NONE)

set(CUDA_ARCHS sm_75 sm_86 CACHE STRING "NVIDIA architectures")
set(HIP_ARCHS gfx900 gfx1030 CACHE STRING "AMD architectures")

set(kernel_dir ${PROJECT_SOURCE_DIR}/src/kernel)
set(kernel_headers camera.h compat.h integrator.h kernels.h scene.h vector.h)
list(TRANSFORM kernel_headers PREPEND ${kernel_dir}/)

set(binaries "")
include(cmake/cuda.cmake)
include(cmake/hip.cmake)
include(cmake/opencl.cmake)
add_custom_target(kernels ALL DEPENDS ${binaries})
