#include "rules.hpp"

namespace kernelfarm::diagnose {
namespace {

std::vector<Rule> missing_part_rules() {
  return {
      {Category::device_libs_missing,
       Rank::setup,
       "The compiler cannot find its device libraries for this architecture. Add them to the SDK "
       "(rocm-device-libs, or CUDA's nvvm/libdevice), or set HIP_DEVICE_LIB_PATH or --cuda-path.",
       {
           R"((?i)(?:cannot|could not|can't|unable to) (?:find|open|locate) .{0,20}device ?lib)",
           R"((?i)(?:cannot|could not|can't|unable to) (?:find|open|locate|load) .*libdevice)",
           R"((?i)libdevice\S* .{0,30}(?:not found|no such file|does not exist))",
           R"((?i)(?:no such file|not found|cannot open).*\b(?:ocml|ockl|oclc_\w+|hip)\.bc)",
           R"((?i)\b(?:ocml|ockl|oclc_\w+|hip)\.bc.*(?:no such file|not found|does not exist))",
           R"(no library 'libomptarget|(?:bitcode|device) library .* (?:does not exist|not found))",
           R"(undefined (?:hidden |protected )?symbol: __(?:ocml|ockl|oclc)_)",
           R"(Unresolved extern function '__nv_)",
       }},
      {Category::host_compiler_mismatch,
       Rank::setup,
       "The GPU compiler does not support this host compiler or its standard library. Choose a "
       "supported one (nvcc's -ccbin, clang's --gcc-install-dir), or change the SDK's version.",
       {
           R"((?i)unsupported (?:GNU|clang|Microsoft Visual Studio|ICC|pgc\+\+|NVC\+\+) )",
           R"(\bSTL100[0-2]\b|Host compiler targets unsupported OS|libc\+\+ is not supported)",
           R"((?i)host compiler .{0,40}(?:not supported|unsupported)|unsupported host compiler)",
           R"(Cannot find compiler 'cl|Failed to preprocess host compiler properties)",
           R"(nvcc cannot find a supported version|Microsoft Visual Studio configuration file)",
           R"(Could not set up the environment for Microsoft Visual Studio)",
           R"(error.*(?:"_Float(?:16|32|64|128)x?" is undefined|__float128 is not supported))",
           R"(bits/std_function\.h.*parameter packs not expanded)",
           R"(bits/(?:mathcalls|floatn)[\w-]*\.h[:(]\d+.*error)",
           R"(intrin\.h[:(]\d+.*error.*(?:__builtin_ia32_\w+|__bf16|_Float16)\W+is undefined)",
           R"(include/c\+\+/\S+[:(]\d+.*error.*["']__(?:is|builtin|remove|type_pack)_)",
           R"((?:MSVC|Visual Studio).*include.*\(\d+.*error.*["']__(?:is|builtin)_)",
           R"(include/c\+\+/\S+[:(]\d+.*error.*(?:expected an? |__noinline__|user-defined))",
           R"(include/c\+\+/\S+\(\d+\): error: (?:type name is not allowed|identifier "))",
           R"(Could not find standard C\+\+ header|fatal error: '(?:cmath|cstdlib)' file not found)",
       }},
      {Category::sdk_missing,
       Rank::setup,
       "A GPU SDK, or a part of one, was not found. List it under the track's sdks, and check "
       "that its archives hold this part and that its variables point at its root.",
       {
           R"(cannot find (?:HIP runtime|CUDA installation|ROCm installation))",
           R"((?i)(?:not|n't|failed to|unable to) (?:find|locate) \W?(?:cuda|nvcc|hip|rocm|optix))",
           R"((?i)configuration file (?:provided by|for package) "(?:cuda|hip|roc|optix|amd|hsa))",
           R"(No CMAKE_(?:CUDA|HIP)_COMPILER could be found|Specify CUDA_TOOLKIT_ROOT_DIR)",
           R"(The CMAKE_(?:CUDA|HIP)_COMPILER:|environment variable (?:CUDACXX|HIPCXX))",
           R"((?i)\b(?:cuda|hip|hiprt|rocm|optix)(?: toolkit| sdk| compiler)? (?:was )?not found)",
           R"(\b(?:nvcc|hipcc)(?: was)? not found)",
           R"([ '](?:cuda|cuda_runtime\w*|cuda_fp16|optix)\.h\W+(?:No such file|file not found))",
           R"([ '](?:hip|hiprt|crt)/\w+\.h\W+(?:No such file|file not found))",
           R"((?:open source file "|C1083.*[^\w/])(?:cuda|cuda_runtime\w*|optix|hip/\w+)\.h\b)",
           R"((?:cannot find|unable to find library) -l(?:cuda|amdhip|hiprt|nvrtc))",
           R"(\bLNK1(?:104|181)\b.*(?:cuda\w*|amdhip64|hiprt\w*|nvrtc)\.lib)",
           R"(\b(?:nvcc|hipcc|ptxas|cicc|clang\+*)(?:\.exe|\.bat)?\W+(?:No such file|needed by))",
       }},
      {Category::sdk_missing,
       Rank::error,
       "A program that the build runs, or a library that it loads, is missing. Add the SDK that "
       "provides it to the track, or install it on the worker.",
       {
           R"(^\S*sh(?:\.exe)?: .*: (?:(?:command )?not found|No such file or directory)$)",
           R"(: command not found$|^(?:\S*/)?env: .*No such file|bad interpreter)",
           R"(is not recognized as (?:an internal or external|the name of a|a name of a))",
           R"(^The system cannot find the path specified|CreateProcess(?: failed)?: The system)",
           R"(error while loading shared libraries|Executable ".*" doesn't exist|Can't exec ")",
           R"(cannot execute .{1,20}: execvp|status 0xC0000135)",
       }},
  };
}

std::vector<Rule> mismatch_rules() {
  return {
      {Category::code_object_mismatch,
       Rank::setup,
       "The inputs use different AMD code object versions. Use a bitcode library (HIPRT, device "
       "libraries) that was built for this HIP, or set -mcode-object-version to match it.",
       {
           R"(linking module flags '(?:amdgpu|amdhsa)_code_object_version')",
           R"((?i)(?:incompatible|unsupported|invalid|unknown) (?:AMDHSA )?(?:ABI|code object) version)",
           R"((?i)code object (?:v|version )\d.* (?:not|no longer) supported|requires code object)",
           R"(invalid (?:integral )?value .* in '-mcode-object-version)",
       }},
      {Category::code_object_mismatch,
       Rank::setup,
       "An input was built by another toolchain version or for another target. Rebuild it with "
       "this SDK, and check that no second SDK's tools or libraries are on the paths.",
       {
           R"(newer than toolkit|Unsupported \.version|linking module flags '.*conflicting)",
           R"(Producer: '.*Reader: '|Unknown attribute kind|Invalid (?:bitcode|record)\b)",
           R"(Opaque pointers are only supported|incompatible (?:mach|e_flags|xnack|sramecc))",
           R"(^nvlink (?:fatal|error).*(?:ABI version|does not match target|[Ii]ncompatible))",
           R"((?i)\b(?:NVVM )?IR version .*(?:incompatible|mismatch))",
       }},
      {Category::unsupported_arch,
       Rank::setup,
       "This compiler does not know the architecture. Use an SDK version that supports it, or "
       "take it off the project's list of architectures.",
       {
           R"((?i)(?:unsupported|unknown|invalid) (?:(?:cuda|hip|amd|offload) )?(?:gpu |offload )arch)",
           R"((?i)invalid target ID|cannot determine (?:AMDGPU|amdgcn|NVPTX|nvptx64) arch)",
           R"(Value '\w+' is not defined for option '(?:gpu-name|gpu-architecture|gpu-code|arch)')",
           R"((?:unknown target CPU|unsupported argument|Unknown arch name) '(?:gfx|sm_|compute_))",
           R"('(?:gfx|sm_)\w+' is not a recognized processor|Unknown CUDA Architecture Name)",
           R"(GPU arch sm_\w+ is supported by CUDA versions|does not support \.target)",
           R"(SM version specified by \.target is higher|cannot be compiled for architecture)",
       }},
      {Category::unsupported_arch,
       Rank::error,
       "The code uses a feature that this architecture lacks. Guard it with __CUDA_ARCH__ or the "
       "__gfx*__ macros, or stop building for this architecture.",
       {
           R"(requires \.target sm_|not supported on \.target|needs target feature)",
           R"(instruction not supported on this GPU|intrinsic not supported on subtarget)",
           R"(instruction requires a CPU feature|Cannot select: intrinsic %llvm\.(?:amdgcn|nvvm))",
           R"(error.*(?:only supported (?:for|on)|requires) .{0,30}(?:sm_|compute_|gfx)\d)",
       }},
  };
}

}  // namespace

std::vector<Rule> toolchain_rules() {
  std::vector<Rule> rules = missing_part_rules();
  const std::vector<Rule> mismatches = mismatch_rules();
  rules.insert(rules.end(), mismatches.begin(), mismatches.end());
  return rules;
}

}  // namespace kernelfarm::diagnose
