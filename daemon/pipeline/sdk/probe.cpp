#include "probe.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "kernelfarm/base/text.hpp"
#include "kernelfarm/platform/folder.hpp"
#include "kernelfarm/platform/process.hpp"
#include "kernelfarm/protocol/names.hpp"
#include "kernelfarm/sdk/toolchain.hpp"

#include "search.hpp"
#include "survey.hpp"

namespace kernelfarm::sdk {
namespace {

/// How to try one vendor's compiler.
struct CompilerTrial {
  std::vector<std::string> programs;  ///< In `{root}/bin`. The first that exists is used.
  std::string before_version;         ///< What `--version` prints just before the number.
  std::string source_file;
  std::string includes;
  std::vector<std::string> flags;
};

/// It calls a mathematical function, so that it needs the device libraries.
constexpr std::string_view probe_kernel =
    "extern \"C\" __global__ void probe(float* x) { x[threadIdx.x] = sinf(x[0]); }\n";

CompilerTrial cuda_trial() {
  // Which host compiler goes with nvcc is for the track to say.
  return {.programs = {"nvcc", "nvcc.exe"},
          .before_version = ", V",
          .source_file = "probe.cu",
          .flags = {"--cubin", "-D__NV_NO_HOST_COMPILER_CHECK=1"}};
}

CompilerTrial hip_trial() {
  return {.programs = {"hipcc", "hipcc.exe", "hipcc.bin.exe", "hipcc.bat"},
          .before_version = "HIP version: ",
          .source_file = "probe.cpp",
          .includes = "#include <hip/hip_runtime.h>\n",
          .flags = {"--genco", "--offload-arch=gfx900"}};
}

platform::Environment probe_environment(const Installed& installed) {
  const Toolchain toolchain = toolchain_of({installed});
  platform::Environment environment = platform::minimal_environment();
  for (const auto& [name, value] : toolchain.env) {
    environment[name] = value;
  }
  std::string path;
  for (const fs::path& folder : toolchain.path) {
    path += folder.string();
    path += platform::path_list_separator();
  }
  environment["PATH"].insert(0, path);
  return environment;
}

/// The lines that speak of an error, or else all of them.
std::string cause_in(std::string_view output) {
  std::vector<std::string> lines = split(output, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return !contains(to_lower(line), "error") && !contains(line, "fatal");
  });
  const std::string cause = lines.empty() ? std::string(output) : join(lines, "\n");
  return fmt::format("{:.1500}", trim(cause));
}

bool answers_to(const protocol::Sdk& sdk, const std::string& reported) {
  const auto matches = [&](const std::string& version) {
    return reported == version || reported.starts_with(version + ".");
  };
  return matches(sdk.version) || std::ranges::any_of(sdk.aliases, matches);
}

class Prober {
 public:
  Prober(const Installed& installed, fs::path scratch, std::stop_token stop)
      : sdk_(installed.sdk),
        root_(installed.root),
        prefix_(installed.prefix),
        scratch_(std::move(scratch)),
        environment_(probe_environment(installed)),
        stop_(std::move(stop)) {}

  Result<Findings> run_declared() const {
    std::vector<std::string> words;
    words.reserve(sdk_.probe.command.size());
    for (const std::string& word : sdk_.probe.command) {
      const std::string rooted = replace_all(word, "{root}", root_.generic_string());
      words.push_back(replace_all(replace_all(rooted, "{version}", sdk_.version), "{prefix}",
                                  prefix_.generic_string()));
    }
    KF_LET(const std::string output, output_of(words, "its command failed"));
    const std::string wanted = sdk_.probe.prints.value_or("");
    const auto is_printed = [&](const std::string& version) {
      return contains(output, replace_all(wanted, "{version}", version));
    };
    if (is_printed(sdk_.version) || std::ranges::any_of(sdk_.aliases, is_printed)) {
      return Findings{};
    }
    return fail(ErrorCode::invalid_input, "its command did not print `{}`, but: {:.500}",
                replace_all(wanted, "{version}", sdk_.version), trim(output));
  }

  Result<Findings> try_compiler(const CompilerTrial& trial) const {
    KF_LET(const std::string compiler, find_compiler(trial));
    Findings findings;
    KF_LET(findings.reported_version, version_of(compiler, trial));
    // nvcc cannot even preprocess without Visual C++, which only a track brings.
    if (sdk_.name.starts_with("cuda") && protocol::system_of(sdk_.platform) == "windows" &&
        !platform::find_program("cl", environment_)) {
      findings.facts = survey(compiler);
      return findings;
    }
    KF_TRY(platform::write_file(scratch_ / trial.source_file,
                                trial.includes + std::string(probe_kernel)));
    std::vector<std::string> words{compiler, trial.source_file, "-o", "probe.bin"};
    words.insert(words.begin() + 1, trial.flags.begin(), trial.flags.end());
    KF_TRY(output_of(words, "it cannot compile a kernel"));
    std::error_code error;
    if (fs::file_size(scratch_ / "probe.bin", error) == 0 || error) {
      return fail(ErrorCode::invalid_input, "{} succeeded, but wrote no kernel", compiler);
    }
    findings.compiled_kernel = true;
    findings.facts = survey(compiler);
    return findings;
  }

  Result<> require_any(std::string_view what, const std::vector<std::string>& patterns) const {
    const auto exists = [&](const std::string& pattern) {
      return !paths_matching((root_ / pattern).string()).empty();
    };
    if (std::ranges::any_of(patterns, exists)) return {};
    return fail(ErrorCode::invalid_input, "it has no {}: nothing in {} matches {}", what,
                root_.string(), join(patterns, ", "));
  }

 private:
  Facts survey(const std::string& compiler) const {
    // Defaults are wanted, and each command's own variables are read later.
    Prober plain = *this;
    plain.environment_.erase("HIPCC_COMPILE_FLAGS_APPEND");
    const AskCompiler ask = [&](std::vector<std::string> words) {
      words.insert(words.begin(), compiler);
      return plain.output_of(words, "it does not answer").value_or("");
    };
    if (sdk_.name != "hip") return survey_nvcc(prefix_, compiler, ask);
    return survey_hipcc(prefix_, compiler, scratch_ / "probe.bin", ask);
  }

  Result<std::string> output_of(const std::vector<std::string>& words,
                                std::string_view symptom) const {
    const auto ran = platform::capture({.arguments = words,
                                        .directory = scratch_,
                                        .environment = environment_,
                                        .timeout = std::chrono::minutes(10)},
                                       stop_);
    if (stop_.stop_requested()) return fail(ErrorCode::cancelled, "it was cancelled");
    if (!ran) return fail(ErrorCode::invalid_input, "{}: {}", symptom, ran.error().message);
    std::string output = ran->output + ran->error;
    if (ran->exit.succeeded()) return output;
    return fail(ErrorCode::invalid_input, "{}: {} {}: {}", symptom,
                fs::path(words.front()).filename().string(), ran->exit.describe(),
                cause_in(output));
  }

  Result<std::string> find_compiler(const CompilerTrial& trial) const {
    for (const std::string& name : trial.programs) {
      const auto program = platform::find_program((root_ / "bin" / name).string(), environment_);
      if (program) return program->string();
    }
    return fail(ErrorCode::invalid_input, "there is no program {}",
                (root_ / "bin" / trial.programs.front()).string());
  }

  Result<std::string> version_of(const std::string& compiler, const CompilerTrial& trial) const {
    KF_LET(const auto output, output_of({compiler, "--version"}, "its compiler does not run"));
    const std::size_t mark = output.find(trial.before_version);
    if (mark == std::string::npos) {
      return fail(ErrorCode::invalid_input, "{} reports no version: {}", compiler,
                  cause_in(output));
    }
    const std::size_t start = mark + trial.before_version.size();
    std::string version =
        output.substr(start, output.find_first_not_of("0123456789.", start) - start);
    if (answers_to(sdk_, version)) return version;
    return fail(ErrorCode::invalid_input, "its compiler reports version {}, not {}", version,
                sdk_.version)
        .with_hint("Correct its `version`, or list the reported one under `aliases`.");
  }

  protocol::Sdk sdk_;
  fs::path root_;
  fs::path prefix_;
  fs::path scratch_;
  platform::Environment environment_;
  std::stop_token stop_;
};

Result<Findings> run_probe(const Prober& prober, const protocol::Sdk& sdk) {
  if (!sdk.probe.command.empty()) return prober.run_declared();
  if (sdk.name.starts_with("cuda")) return prober.try_compiler(cuda_trial());
  if (sdk.name == "hip") return prober.try_compiler(hip_trial());
  if (sdk.name == "optix") KF_TRY(prober.require_any("headers", {"include/optix.h"}));
  if (sdk.name == "hiprt") {
    KF_TRY(prober.require_any("headers", {"hiprt/hiprt.h", "*/hiprt/hiprt.h"}));
    // Later releases bring the source of their device code instead.
    KF_TRY(prober.require_any(
        "bitcode", {"*.bc", "*/*.bc", "*/*/*.bc", "*/*/*/*.bc", "hiprt/impl", "*/hiprt/impl"}));
  }
  return Findings{};
}

}  // namespace

Result<Findings> probe(const Installed& installed, const fs::path& scratch, const LogWriter& log,
                       const std::stop_token& stop) {
  if (!installed.sdk.probe.enabled) return Findings{};
  KF_TRY(platform::create_folders(scratch));
  Result<Findings> findings = run_probe(Prober(installed, scratch, stop), installed.sdk);
  if (!findings) {
    const Error error = findings.error().within("the probe failed");
    if (!error.hint.empty() || error.code != ErrorCode::invalid_input) return error;
    return error.with_hint("Check that the SDK has all its components, and its `root` and `env`.");
  }
  if (stop.stop_requested()) return fail(ErrorCode::cancelled, "the probe was cancelled");
  if (installed.sdk.name == "hiprt") {
    findings->facts = survey_bitcode(installed.prefix, installed.root);
  }
  findings->facts.stamp = stamp_of(installed.prefix, findings->facts);
  if (const std::optional<std::string>& version = findings->reported_version) {
    log(fmt::format("  its compiler reports {}, and {}\n", *version,
                    findings->compiled_kernel ? "compiles a kernel" : "was not tried on a kernel"));
  }
  return findings;
}

}  // namespace kernelfarm::sdk
