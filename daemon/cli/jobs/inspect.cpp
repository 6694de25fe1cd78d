#include "kernelfarm/inspect/inspect.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernelfarm/base/text.hpp"

#include "commands.hpp"
#include "output/display.hpp"

namespace kernelfarm::cli {
namespace {

struct InspectFlags {
  std::string file;
};

std::string device_object_heading(const protocol::DeviceObject& object) {
  std::vector<std::string> facts{object.format};
  if (object.version) facts.push_back("version " + *object.version);
  if (object.abi) facts.push_back(*object.abi);
  if (object.code_object_version) {
    facts.push_back(fmt::format("code object version {}", *object.code_object_version));
  }
  if (object.producer) facts.push_back("made by " + *object.producer);
  return printable(fmt::format("{}: {}", object.target.value_or("any target"), join(facts, ", ")));
}

std::string device_object_kernels(const protocol::DeviceObject& object, Palette palette) {
  if (object.kernels.empty()) return "  No kernels.\n";
  const auto figure = [](std::optional<std::int64_t> value) {
    return value ? std::to_string(*value) : "-";
  };
  Table table{
      .headings = {"REGISTERS", "SPILLS", "SGPRS", "SGPR SPILLS", "STACK", "SHARED", "KERNEL"},
      .indent = 2};
  for (const protocol::Kernel& kernel : object.kernels) {
    table.rows.push_back({figure(kernel.registers), figure(kernel.spills),
                          figure(kernel.scalar_registers), figure(kernel.scalar_spills),
                          figure(kernel.stack_bytes), figure(kernel.shared_bytes), kernel.name});
  }
  return table.text(palette);
}

Result<ExitCode> inspect_file(const InspectFlags& flags, Console& console) {
  const auto binary = inspect::describe_file(flags.file);
  if (!binary) {
    // Whatever is wrong with the user's own file, the farm has not failed.
    return Error{ErrorCode::invalid_input, printable(binary.error().message), binary.error().hint};
  }
  std::vector<std::string> paragraphs;
  paragraphs.reserve(binary->objects.size());
  for (const protocol::DeviceObject& object : binary->objects) {
    paragraphs.push_back(
        fmt::format("{}\n{}", console.palette().paint(Colour::bold, device_object_heading(object)),
                    device_object_kernels(object, console.palette())));
  }
  console.report(*binary, join(paragraphs, "\n"));
  return ExitCode::success;
}

}  // namespace

Command inspect_command() {
  const auto flags = std::make_shared<InspectFlags>();
  return {.name = "inspect",
          .summary = "Describe a GPU binary: its targets, versions and kernels",
          .details = "It needs no farm and no SDK. STACK and SHARED are in bytes.",
          .examples = {"inspect kernel_gfx1030.fatbin", "inspect kernel_sm_86.cubin.zst --json"},
          .options = {{.name = "FILE",
                       .help = "An offload bundle, code object, bitcode, cubin, fatbin, PTX or "
                               "SPIR-V file, or a .zst of one",
                       .field = &flags->file,
                       .required = true}},
          .action = action_of(inspect_file, flags)};
}

}  // namespace kernelfarm::cli
