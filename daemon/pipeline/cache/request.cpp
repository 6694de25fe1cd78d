#include "request.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/cache/fingerprint.hpp"

#include "bypass.hpp"
#include "syntax.hpp"

namespace kernelfarm::cache {
namespace {

using compile::Driver;
using compile::Words;

constexpr std::size_t most_response_files = 64;

/// PATH is not here, as the programs that it leads to are in the key.
constexpr std::string_view keyed_variables =
    "NVCC_* CICC_PATH NVVMIR_LIBRARY_DIR INCLUDES SYSTEM_INCLUDES CUDA_PATH HIPCC_* HIP_PATH "
    "HIP_PLATFORM HIP_COMPILER HIP_RUNTIME HIP_CLANG_* HIP_DEVICE_LIB_PATH HIP_LIB_PATH "
    "HIP_ROCCLR_HOME HIP_COMPILE_CXX_AS_HIP HIP_USE_PERL_SCRIPTS HCC_AMDGPU_TARGET ROCM_PATH "
    "DEVICE_LIB_PATH CLANG_NO_DEFAULT_CONFIG CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH INCLUDE "
    "EXTERNAL_INCLUDE COMPILER_PATH GCC_EXEC_PREFIX GCC_COLORS LD_LIBRARY_PATH SOURCE_DATE_EPOCH "
    "LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES VSLANG";

/// Each of these changes flags, runs code or writes files where no scan sees it.
constexpr std::string_view unseen_variables =
    "CCC_OVERRIDE_OPTIONS CL _CL_ CUDAFE_FLAGS NVVM_FLAGS PTXAS_FLAGS OCG_FLAGS HIP_CLANG_LAUNCHER "
    "LD_PRELOAD LD_AUDIT PERL5OPT DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES GCC_COMPARE_DEBUG "
    "CC_PRINT_* CC_LOG_DIAGNOSTICS LLD_REPRODUCE AMD_OCL_BUILD_OPTIONS* CCACHE_PREFIX* "
    "CCACHE_COMPILER CCACHE_CC CCACHE_BASEDIR";

constexpr std::string_view nvcc_flag_variables = "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS";
constexpr std::string_view hipcc_flag_variables =
    "HIPCC_COMPILE_FLAGS_APPEND HIPCC_LINK_FLAGS_APPEND";

Tool tool_of(Driver driver) {
  return driver == Driver::nvcc ? Tool::nvcc : Tool::clang;
}

bool has_extension(const std::string& file, std::string_view extensions) {
  const std::size_t dot = file.rfind('.');
  return dot != std::string::npos && is_listed(to_lower(file.substr(dot)), extensions);
}

Result<Words> words_in_file(const std::string& file, const Request& request) {
  KF_LET(const std::string bytes, platform::read_file(request.locate(file)));
  // nvcc's rules of quoting are not documented, so only the plainest are read.
  const bool is_plain =
      !contains(bytes, "'") && !contains(bytes, request.on_windows() ? "\\\"" : "\\");
  if (bytes.find('\0') != std::string::npos || (request.driver == Driver::nvcc && !is_plain)) {
    return bypass("the quoting or encoding of {} is in doubt", file);
  }
  return split_words(trim(bytes), request.on_windows() ? Quoting::windows : Quoting::gnu);
}

/// Takes the words that name response files off the front, and gives the names.
std::vector<std::string> take_response_files(std::span<const std::string>& rest, Driver driver) {
  const std::string& word = rest.front();
  if (driver != Driver::nvcc) {
    if (!word.starts_with('@')) return {};
    rest = rest.subspan(1);
    return {word.substr(1)};
  }
  const bool is_separate = is_listed(word, "--options-file -optf") && rest.size() > 1;
  if (!is_separate && !is_listed(word, "--options-file=* -optf=*")) return {};
  auto files = split(is_separate ? rest[1] : word.substr(word.find('=') + 1), ',');
  if (!files.empty()) rest = rest.subspan(is_separate ? 2 : 1);
  return files;
}

Result<> expand(std::span<const std::string> rest, Request& request, Words& expanded) {
  while (!rest.empty()) {
    const std::vector<std::string> files = take_response_files(rest, request.driver);
    if (files.empty()) {
      expanded.push_back(rest.front());
      rest = rest.subspan(1);
    }
    for (const std::string& file : files) {
      request.response_files.push_back(file);
      if (request.response_files.size() > most_response_files) {
        return bypass("it reads more than {} response files", most_response_files);
      }
      KF_LET(const Words inside, words_in_file(file, request));
      KF_TRY(expand(inside, request, expanded));
    }
  }
  return {};
}

/// nvcc and hipcc put their words into commands for a shell.
Result<std::vector<Flag>> read_driver_flags(const Words& words, Driver driver) {
  for (const std::string& word : words) {
    if (word.find_first_of(driver == Driver::clang ? "\n" : "\n$`") != std::string::npos ||
        (driver == Driver::nvcc && word.find_first_of(";|&<>") != std::string::npos &&
         !word.starts_with("-D") && word.starts_with('-'))) {
      return bypass("a shell may give `{}` another meaning", word);
    }
  }
  return read_flags(words, tool_of(driver));
}

/// A variable may add flags, but no inputs or outputs.
Result<> check_added_flags(const std::string& name, const std::string& value,
                           const Request& request) {
  if (trim(value).empty()) return {};
  const auto chain = compile::split_chain(value, request.call.setting.shell);
  if (!chain || chain->size() != 1 || value.find_first_of("<>") != std::string::npos) {
    return bypass("{} holds more than plain words", name);
  }
  KF_LET(const auto flags, read_driver_flags(chain->front(), request.driver));
  for (const Flag& flag : flags) {
    if (flag.role != Role::plain && flag.role != Role::include_folder &&
        flag.role != Role::for_host_compiler && flag.role != Role::for_nvidia_stage &&
        flag.role != Role::for_clang_stage) {
      return bypass("{} holds `{}`", name, flag.words.front());
    }
  }
  return {};
}

Result<> read_variables(Request& request, const compile::Setting& outer) {
  for (const auto& [name, value] : request.call.setting.environment) {
    if (is_listed(name, unseen_variables) && !value.empty()) return bypass("{} is set", name);
    if ((request.driver == Driver::nvcc && is_listed(name, nvcc_flag_variables)) ||
        (request.driver == Driver::hipcc && is_listed(name, hipcc_flag_variables))) {
      KF_TRY(check_added_flags(name, value, request));
    }
    const auto inherited = outer.environment.find(name);
    const bool is_set_by_command =
        inherited == outer.environment.end() || inherited->second != value;
    if (is_set_by_command || is_listed(name, keyed_variables)) request.variables[name] = value;
  }
  return {};
}

Result<> check_goal(const Request& request) {
  if (!request.has(Role::stops_at_object) && !request.has(Role::stops_at_device_code)) {
    return bypass("it links for the host");
  }
  const std::vector<std::string> inputs = request.values_of(Role::input);
  if (inputs.empty()) return bypass("it names no input");
  const std::vector<std::string> languages = request.values_of(Role::language);
  for (const std::string& language : languages) {
    if (!is_listed(language, "cu cuda hip")) return bypass("it compiles {}", language);
  }
  const std::string_view known =
      request.driver == Driver::nvcc ? ".cu" : ".hip .cu .cpp .cxx .cc .bc .o .obj";
  for (const std::string& input : inputs) {
    if (input.starts_with('@') || (languages.empty() && !has_extension(input, known))) {
      return bypass("{} is neither GPU source nor bitcode", input);
    }
  }
  return {};
}

Result<std::vector<std::string>> outputs_of(const Request& request) {
  std::vector<std::string> outputs = request.values_of(Role::output);
  if (outputs.size() != 1 || outputs.front() == "-") {
    return bypass("it does not name one output file with `-o`");
  }
  if (!request.has(Role::wants_depfile)) {
    if (request.has(Role::depfile)) return bypass("it names a depfile without `-MD`");
    return outputs;
  }
  const std::vector<std::string> named = request.values_of(Role::depfile);
  if (named.size() > 1 || (!named.empty() && named.front() == "-")) {
    return bypass("it does not name one depfile");
  }
  outputs.push_back(named.empty() ? fs::path(outputs.front()).replace_extension(".d").string()
                                  : named.front());
  return outputs;
}

bool names_device_code(const Words& words, Driver driver) {
  const std::string_view signs =
      driver == Driver::nvcc
          ? "cu -x=cu --x=cu -dlink --device-link --options-file* -optf*"
          : "hip cuda -xhip -xcuda --genco --offload-arch=* --cuda-gpu-arch=* --amdgpu-target=*";
  const bool is_hipcc = driver == Driver::hipcc;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index];
    const bool is_flag = word.starts_with('-');
    if (is_listed(word, signs) && (is_flag || is_listed(words[index - 1], "-x --x"))) return true;
    if (is_hipcc && word.starts_with('@')) return true;
    if (!is_flag && has_extension(word, is_hipcc ? ".hip .cu .cpp .cxx .cc .bc" : ".hip .cu")) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> Request::values_of(Role role) const {
  std::vector<std::string> values;
  for (const Flag& flag : flags) {
    if (flag.role == role) values.push_back(flag.value);
  }
  return values;
}

Result<Request> read_request(const Words& words, const compile::Setting& setting) {
  std::optional<compile::Call> call = compile::call_of(words, setting);
  if (!call) return bypass("it runs no GPU compiler");
  const auto driver = compile::driver_named(compile::program_name(call->words.front()));
  if (!driver) return bypass("it runs no GPU compiler");
  Request request{.driver = *driver, .call = *std::move(call)};

  for (const auto& word : std::span(words).first(words.size() - request.call.words.size())) {
    if (!contains(word, "=") &&
        is_listed(compile::program_name(word), "ccache sccache cmake env")) {
      request.wrappers.push_back(word);
    }
  }
  Words expanded;
  KF_TRY(expand(std::span(request.call.words).subspan(1), request, expanded));
  KF_LET(request.flags, read_driver_flags(expanded, request.driver));
  KF_TRY(check_goal(request));
  KF_LET(request.outputs, outputs_of(request));
  KF_TRY(read_variables(request, setting));
  return request;
}

bool is_gpu_compile(const Words& words, const compile::Setting& setting) {
  const std::optional<compile::Call> call = compile::call_of(words, setting);
  if (!call) return false;
  const auto driver = compile::driver_named(compile::program_name(call->words.front()));
  const auto only_asks = [](const std::string& word) {
    return is_listed(word, "-E -M -MM -### --dryrun -dryrun --version --help");
  };
  return driver && names_device_code(call->words, *driver) &&
         std::ranges::none_of(call->words, only_asks);
}

}  // namespace kernelfarm::cache
