"""The HIP upgrade that goes wrong: a project that links HIPRT's bitcode, and a stand-in HIPRT."""

from .archives import archive_entry, write_archive
from .farm import write_config
from .program import kernelfarm
from .projects import sdk_file
from .tools import run

HIP_5_2, HIP_5_7 = "5.2.21153", "5.7.31921"
OLD_HIPRT, NEW_HIPRT = "2.0.1", "2.0.2"
MISMATCHED_PATCH, MATCHED_PATCH = 1, 2

BITCODE = "dist/bin/Release/hiprt02000_amd_lib_linux.bc"
TO_BITCODE = (
    "-x hip --offload-arch=gfx1030 -fgpu-rdc --cuda-device-only -c -emit-llvm --gpu-bundle-output"
    " -nogpuinc -nogpulib"
)

HEADER = """\
#pragma once
#define HIPRT_VERSION_STR "02000"
__attribute__((device)) int hiprtTrace(int ray);
"""
LIBRARY = "__attribute__((device)) int hiprtTrace(int ray) { return ray + 1; }\n"
KERNEL = """\
#include <hip/hip_runtime.h>
extern "C" __global__ void shade(int* pixels) { pixels[threadIdx.x] = 1; }
"""
RAY_TRACING_KERNEL = """\
#include <hiprt/hiprt.h>
extern "C" __attribute__((global)) void trace(int* hits) { *hits = hiprtTrace(*hits); }
"""


def _cmake_lists(code_object_version):
    return f"""\
cmake_minimum_required(VERSION 3.20)
project(tracer LANGUAGES NONE)

add_custom_command(OUTPUT kernel.fatbin DEPENDS kernel.hip VERBATIM
  COMMAND ${{HIP_ROOT_DIR}}/bin/hipcc --offload-arch=gfx1030 --genco
          ${{PROJECT_SOURCE_DIR}}/kernel.hip -o kernel.fatbin)
add_custom_target(kernels ALL DEPENDS kernel.fatbin)

# HIP 5.2's clang cannot link device code alone, so it builds no ray tracing.
find_program(CLANG clang++-17 PATHS ${{HIP_ROOT_DIR}}/bin NO_DEFAULT_PATH)
if(NOT CLANG)
  return()
endif()
find_path(HIPRT_INCLUDE_DIR hiprt/hiprt.h HINTS ${{HIPRT_ROOT_DIR}} REQUIRED)

add_custom_command(OUTPUT kernel_rt_gfx.bc DEPENDS kernel_rt.hip VERBATIM
  COMMAND ${{CLANG}} {TO_BITCODE} -mcode-object-version={code_object_version}
          -I ${{HIPRT_INCLUDE_DIR}} ${{PROJECT_SOURCE_DIR}}/kernel_rt.hip -o kernel_rt_gfx.bc)
add_custom_command(OUTPUT kernel_rt_gfx.hipfb DEPENDS kernel_rt_gfx.bc VERBATIM
  COMMAND ${{CLANG}} --offload-arch=gfx1030 -fgpu-rdc --hip-link --cuda-device-only -nogpulib
          kernel_rt_gfx.bc ${{HIPRT_ROOT_DIR}}/{BITCODE} -o kernel_rt_gfx.hipfb)
add_custom_target(ray_tracing ALL DEPENDS kernel_rt_gfx.hipfb)
"""


def incident_track(repository):
    """Fills the repository, whose branch uses HIP 5.2 and code object version 4.

    Both patches move to HIP 5.7 and version 5. Only MATCHED_PATCH also moves to NEW_HIPRT.
    """
    branch = {
        "CMakeLists.txt": _cmake_lists(4),
        "kernel.hip": KERNEL,
        "kernel_rt.hip": RAY_TRACING_KERNEL,
    }
    repository.commit(branch | sdk_file(hip=HIP_5_2, hiprt=OLD_HIPRT))
    upgraded = {"CMakeLists.txt": _cmake_lists(5)}
    repository.patch(MISMATCHED_PATCH, upgraded | sdk_file(hip=HIP_5_7, hiprt=OLD_HIPRT))
    repository.patch(MATCHED_PATCH, upgraded | sdk_file(hip=HIP_5_7, hiprt=NEW_HIPRT))
    return repository.track(
        sdks={"hip": HIP_5_2, "hiprt": OLD_HIPRT}, artifacts=["*.fatbin", "*.hipfb"]
    )


def install_clang(hip_5_7, folder):
    """Installs HIP 5.7 below a new folder, and returns its clang++."""
    folder.mkdir()
    tracks = {"unused": {"repository": folder}}
    files = ["--config", write_config(folder / "farm.yaml", tracks, [hip_5_7]), "--data", folder]
    return kernelfarm("sdk", "install", *files, "hip", HIP_5_7).stdout.strip() + "/bin/clang++"


def stand_in_hiprt(folder, clang, version, code_object_version):
    """An item of `sdks`: a header, and real bitcode of that code object version."""
    bitcode = folder / f"hiprt-{version}.bc"
    flags = [*TO_BITCODE.split(), f"-mcode-object-version={code_object_version}"]
    source = folder / "hiprt.hip"
    source.write_text(LIBRARY)
    run(clang, *flags, source, "-o", bitcode)
    files = {"hiprt/hiprt.h": HEADER, BITCODE: bitcode.read_bytes()}
    return {
        "name": "hiprt",
        "version": version,
        "platform": "linux-amd64",
        "archives": [archive_entry(write_archive(folder / f"hiprt-{version}.zip", files))],
    }
