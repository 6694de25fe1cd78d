#include "kernelfarm/compile/invocation.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::compile {
namespace {

using Names = std::initializer_list<std::string_view>;

/// A flag with its value, or an input, which has a value and no name.
struct Argument {
  std::string name;
  std::string value;

  [[nodiscard]] bool is(Names names) const { return std::ranges::count(names, name) > 0; }
};

using Arguments = std::vector<Argument>;

bool has_ending(std::string_view file, Names endings) {
  return std::ranges::any_of(endings, [&](std::string_view end) { return file.ends_with(end); });
}

bool takes_next_word(const Argument& flag, Driver driver) {
  if (flag.name.starts_with("-X") ||
      flag.is({"-o", "-x", "-I", "-D", "-U", "-L", "-l", "-MF", "-MT", "-include", "-isystem"})) {
    return true;
  }
  if (driver != Driver::nvcc) {
    return flag.is({"-mllvm", "-MQ", "-target", "-iquote", "-idirafter", "-imacros", "--sysroot"});
  }
  return flag.is({"-arch",
                  "--gpu-architecture",
                  "-code",
                  "--gpu-code",
                  "-gencode",
                  "--generate-code",
                  "--output-file",
                  "-ccbin",
                  "--compiler-bindir",
                  "-std",
                  "--std",
                  "--compiler-options",
                  "--ptxas-options",
                  "--linker-options",
                  "--pre-include",
                  "--keep-dir",
                  "-maxrregcount",
                  "--maxrregcount",
                  "-t",
                  "--threads"});
}

Arguments arguments_in(const Words& words, std::size_t first, Driver driver) {
  Arguments arguments;
  for (std::size_t index = first; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (!word.starts_with('-')) {
      arguments.push_back({.value = word});
      continue;
    }
    const std::size_t equals = word.find('=');
    Argument& flag = arguments.emplace_back(Argument{.name = word.substr(0, equals)});
    if (equals != std::string::npos) {
      flag.value = word.substr(equals + 1);
    } else if (takes_next_word(flag, driver) && index + 1 < words.size()) {
      flag.value = words[++index];
    }
  }
  return arguments;
}

/// The flags in a variable. Nothing if they are more than plain words.
std::optional<Arguments> arguments_from(const std::string& variable, const Setting& setting,
                                        Driver driver) {
  const auto found = setting.environment.find(variable);
  if (found == setting.environment.end() || trim(found->second).empty()) return Arguments{};
  const auto chain = split_chain(found->second, setting.shell);
  if (!chain || chain->size() != 1) return std::nullopt;
  return arguments_in(chain->front(), 0, driver);
}

/// Whether it hides flags, stops the compiler early, or undoes a flag in a way that is not read.
bool casts_doubt(const Argument& argument) {
  if (argument.name.empty()) return argument.value.starts_with('@');
  return argument.is({"--options-file", "-optf", "--config", "--version", "-V", "--help", "-h",
                      "-###", "--no-offload-arch", "--no-cuda-gpu-arch", "--cuda-host-only",
                      "--offload-host-only", "--offload-new-driver"}) ||
         (contains(argument.name, "code-object") && !argument.is({"-mcode-object-version"})) ||
         contains(argument.value, "code-object");
}

void add_architectures(Invocation& invocation, std::string list) {
  std::erase_if(list, [](char letter) { return letter == '"' || letter == '[' || letter == ']'; });
  for (const std::string& part : split(list, ',')) {
    const std::string name = part.substr(part.find('=') + 1);
    if (std::ranges::count(invocation.architectures, name) == 0) {
      invocation.architectures.push_back(name);
    }
  }
}

Invocation read_nvcc(const Arguments& arguments) {
  Invocation invocation{.driver = Driver::nvcc};
  std::string last_arch;
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) {
      invocation.inputs.push_back(argument.value);
      invocation.compiles_device_code |= argument.value.ends_with(".cu");
    }
    if (argument.is({"-x"})) invocation.compiles_device_code |= argument.value == "cu";
    if (argument.is({"-o", "--output-file"})) invocation.output = argument.value;
    if (argument.is({"-arch", "--gpu-architecture"})) last_arch = argument.value;
    if (argument.is({"-code", "--gpu-code", "-gencode", "--generate-code"})) {
      add_architectures(invocation, argument.value);
    }
  }
  add_architectures(invocation, last_arch);
  return invocation;
}

bool is_hip_source(std::string_view file, std::string_view language, Driver driver) {
  if (!language.empty() && language != "none") return language == "hip";
  return file.ends_with(".hip") ||
         (driver == Driver::hipcc && has_ending(file, {".cpp", ".cxx", ".cc", ".cu"}));
}

Invocation read_clang(const Arguments& arguments, Driver driver) {
  Invocation invocation{.driver = driver};
  std::string language;
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) {
      invocation.inputs.push_back(argument.value);
      invocation.compiles_device_code |= is_hip_source(argument.value, language, driver);
    } else if (argument.name.starts_with("-x")) {
      language = argument.name.substr(2) + argument.value;
    } else if (argument.is({"-o"})) {
      invocation.output = argument.value;
    } else if (argument.is({"--offload-arch", "--cuda-gpu-arch", "--amdgpu-target"})) {
      add_architectures(invocation, argument.value);
    } else if (argument.is({"-mcode-object-version"})) {
      invocation.code_object_version = parse_number<int>(argument.value);
    } else if (argument.is({"-fgpu-rdc", "-fno-gpu-rdc"})) {
      invocation.relocatable = argument.is({"-fgpu-rdc"});
    } else if (argument.is({"-c"})) {
      invocation.goal = std::min(invocation.goal, Goal::object);
    } else if (argument.is({"-E", "-M", "-MM", "-S", "-fsyntax-only"})) {
      invocation.goal = Goal::text;
    }
  }
  const auto has = [&](Names names) {
    return std::ranges::any_of(arguments, [&](const Argument& flag) { return flag.is(names); });
  };
  invocation.bundles_output =
      !has({"--no-gpu-bundle-output"}) &&
      (has({"--gpu-bundle-output"}) ||
       !has({"--cuda-device-only", "--offload-device-only", "--genco", "-emit-llvm"}));
  return invocation;
}

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::optional<Invocation> read_arguments(const Arguments& arguments, Driver driver) {
  if (std::ranges::any_of(arguments, casts_doubt)) return std::nullopt;
  return driver == Driver::nvcc ? read_nvcc(arguments) : read_clang(arguments, driver);
}

std::optional<Invocation> read_nvcc_call(const Arguments& own, const Setting& setting) {
  const auto before = arguments_from("NVCC_PREPEND_FLAGS", setting, Driver::nvcc);
  const auto after = arguments_from("NVCC_APPEND_FLAGS", setting, Driver::nvcc);
  if (!before || !after) return std::nullopt;
  return read_arguments(joined(joined(*before, own), *after), Driver::nvcc);
}

std::optional<Invocation> read_hipcc_call(const Arguments& own, const Setting& setting) {
  const bool compiles = read_clang(own, Driver::hipcc).compiles_device_code;
  const auto added = arguments_from(
      compiles ? "HIPCC_COMPILE_FLAGS_APPEND" : "HIPCC_LINK_FLAGS_APPEND", setting, Driver::hipcc);
  if (!added) return std::nullopt;
  // Releases of hipcc differ in whether these flags go before the command's own or after them.
  const Invocation other_order = read_clang(joined(own, *added), Driver::hipcc);
  std::optional<Invocation> invocation = read_arguments(joined(*added, own), Driver::hipcc);
  if (invocation && (invocation->code_object_version != other_order.code_object_version ||
                     invocation->relocatable != other_order.relocatable)) {
    return std::nullopt;
  }
  return invocation;
}

}  // namespace

std::optional<Driver> driver_named(std::string_view name) {
  if (name == "nvcc") return Driver::nvcc;
  if (name == "hipcc") return Driver::hipcc;
  const std::string_view stem = name.substr(0, name.find_last_not_of("-.0123456789") + 1);
  if (has_ending(stem, {"clang", "clang++"})) return Driver::clang;
  return std::nullopt;
}

std::optional<Invocation> invocation_of(const Call& call) {
  const std::optional<Driver> driver = driver_named(program_name(call.words.front()));
  if (!driver) return std::nullopt;
  const Arguments own = arguments_in(call.words, 1, *driver);
  if (driver == Driver::nvcc) return read_nvcc_call(own, call.setting);
  if (call.setting.environment.contains("CCC_OVERRIDE_OPTIONS")) return std::nullopt;
  if (driver == Driver::hipcc) return read_hipcc_call(own, call.setting);
  return read_arguments(own, *driver);
}

}  // namespace kernelfarm::compile
