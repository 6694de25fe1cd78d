"""A project of four equal CUDA kernels, grown until each takes a given time to compile here."""

import json
import math
import os
import time
from dataclasses import dataclass
from pathlib import Path

from .farm import Farm, commit_files
from .harness import ROOT, Bench, run

KERNEL_SECONDS = float(os.environ.get("KERNELFARM_BENCH_KERNEL_SECONDS", "10"))
CUDA_VERSION = "12.8.93"

# The command is spelt as Cycles spells it.
CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.20)
project(kernels LANGUAGES NONE)
foreach(variant 1 2 3 4)
  set(cubin ${PROJECT_BINARY_DIR}/kernel_${variant}.cubin)
  add_custom_command(OUTPUT ${cubin}
    COMMAND ${PEER} ${CUDA_TOOLKIT_ROOT_DIR}/bin/nvcc -arch=sm_86 --cubin
      ${PROJECT_SOURCE_DIR}/kernel.cu -o ${cubin} -m64 --use_fast_math -D VARIANT=${variant})
  list(APPEND cubins ${cubin})
endforeach()
add_custom_target(kernels ALL DEPENDS ${cubins})
"""

SHADER = """
extern "C" __global__ void shade_{number}(float* values) {{
  float x = values[threadIdx.x];
#pragma unroll
  for (int i = 1; i <= 100; ++i) x = values[i] > x ? sinf(x * i) + {number} : x / i + VARIANT;
  values[threadIdx.x] = x;
}}
"""


def source_of(shaders: int) -> str:
    return "".join(SHADER.format(number=number) for number in range(shaders))


def grown_source(nvcc: Path, folder: Path) -> str:
    shaders = 2
    while True:
        (folder / "trial.cu").write_text(source_of(shaders))
        flags = ["-arch=sm_86", "--cubin", "--use_fast_math", "-DVARIANT=1"]
        start = time.monotonic()
        run(nvcc, *flags, folder / "trial.cu", "-o", folder / "trial.cubin")
        seconds = time.monotonic() - start
        if seconds >= KERNEL_SECONDS:
            return source_of(shaders)
        shaders = math.ceil(shaders * 1.15 * KERNEL_SECONDS / seconds)


@dataclass(frozen=True)
class Kernels:
    repository: Path
    cuda: Path  # The SDK's root, for builds outside the farm.
    config: str

    def add_patch(self, patch_id: int) -> None:
        """One that touches no kernel."""
        commit = commit_files(self.repository, {"README": f"Patch {patch_id}\n"})
        run("git", "-C", self.repository, "update-ref", f"refs/pull/{patch_id}/head", commit)
        run("git", "-C", self.repository, "reset", "--quiet", "--hard", "HEAD~")


def make_kernels(bench: Bench) -> Kernels:
    repository = bench.scratch / "kernels"
    track = {"repository": repository, "sdks": {"cuda12": CUDA_VERSION}, "artifacts": ["*.cubin"]}
    sdk = run(ROOT / "deploy/sdks/fetch.sh", "cuda-12.8")
    config = f"tracks: {json.dumps({'main': track}, default=str)}\nsdks:\n{sdk}"
    file = bench.scratch / "sdks.yaml"
    file.write_text(config)
    flags = [f"--config={file}", f"--data={bench.scratch / 'plain-sdks'}"]
    cuda = Path(run(bench.program, "sdk", "install", *flags, "cuda12", CUDA_VERSION).strip())
    source = grown_source(cuda / "bin/nvcc", bench.scratch)
    commit_files(repository, {"CMakeLists.txt": CMAKE_LISTS, "kernel.cu": source})
    return Kernels(repository, cuda, config)


def seconds_of_job(farm: Farm, **request: object) -> float:
    """From its submission until a client knows that it has succeeded."""
    start = time.monotonic()
    farm.wait(farm.submit("main", **request))
    return time.monotonic() - start
