#pragma once

#include <boost/describe/class.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// What is inside a GPU binary. A figure that its format does not hold is empty.
namespace kernelfarm::protocol {

struct Kernel {
  std::string name;
  std::optional<std::int64_t> registers;  ///< VGPRs on AMD.
  std::optional<std::int64_t> scalar_registers;
  std::optional<std::int64_t> spills;  ///< Of `registers`.
  std::optional<std::int64_t> scalar_spills;
  std::optional<std::int64_t> stack_bytes;   ///< Scratch or stack, for each thread.
  std::optional<std::int64_t> shared_bytes;  ///< Static shared memory; LDS on AMD.
};
BOOST_DESCRIBE_STRUCT(Kernel, (),
                      (name, registers, scalar_registers, spills, scalar_spills, stack_bytes,
                       shared_bytes))

/// The code for one target.
struct DeviceObject {
  std::string format;                 ///< "amdgpu-elf", "cubin", "ptx", "llvm-bitcode" or "spir-v".
  std::optional<std::string> target;  ///< "gfx90a:xnack+", "sm_86".
  std::optional<int> code_object_version;  ///< 2 to 6, on AMD.
  std::optional<std::string> abi;          ///< "amdhsa", "amdpal" or "mesa3d", on AMD.
  std::optional<std::string> version;      ///< Of the format, for PTX and SPIR-V.
  std::optional<std::string> producer;
  std::vector<Kernel> kernels;
};
BOOST_DESCRIBE_STRUCT(DeviceObject, (),
                      (format, target, code_object_version, abi, version, producer, kernels))

struct Binary {
  std::vector<DeviceObject> objects;
};
BOOST_DESCRIBE_STRUCT(Binary, (), (objects))

}  // namespace kernelfarm::protocol
