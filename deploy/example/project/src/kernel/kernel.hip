#include <hip/hip_runtime.h>

#include "kernel/kernels.h"
