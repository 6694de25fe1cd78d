#pragma once

#define GLINT_DEVICE static __device__ inline
#define GLINT_KERNEL extern "C" __global__ void

GLINT_DEVICE int pixel_index() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}
