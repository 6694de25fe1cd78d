#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "kernelfarm/base/digest.hpp"
#include "kernelfarm/cache/pack.hpp"
#include "kernelfarm/launcher/launch.hpp"
#include "kernelfarm/pipeline/farm_link.hpp"

#include "support/support.hpp"

namespace kernelfarm::test {

/// A compile of k.h to k_sm_86.cubin, whose packs are real.
struct ScriptedLaunch : launcher::Launch {
  ScriptedLaunch(const fs::path& build_folder, const std::string& header)
      : output(build_folder / "k_sm_86.cubin"), makes("code of " + header) {
    command = {.arguments = {"nvcc", "--cubin", "k.cu", "-o", "k_sm_86.cubin"},
               .folder = build_folder.generic_string(),
               .is_gpu_compile = true};
    fingerprint = {.key = sha256(header),
                   .ingredients = {{"file /src/k.h", sha256(header)}},
                   .outputs = {output.generic_string()}};
  }

  [[nodiscard]] const launcher::Announcement& announcement() const override { return command; }
  [[nodiscard]] std::stop_token ended() const override { return ending.get_token(); }
  Result<cache::Fingerprint> examine() override {
    if (uncacheable) return *uncacheable;
    return fingerprint;
  }
  Result<launcher::Ran> run() override {
    ++runs;
    if (while_running) while_running();
    if (runs <= kills) return launcher::Ran{.killed_for_memory = true};
    if (fails) return launcher::Ran{};
    KF_TRY(platform::write_file(output, makes));
    return launcher::Ran{.succeeded = true, .cost = {.seconds = 200, .peak_memory_bytes = 4096}};
  }
  Result<> pack_result(const ByteSink& sink) override {
    return cache::pack_result(fingerprint, printed, sink);
  }
  Result<> replay(const ByteSource& result) override {
    KF_TRY(cache::unpack_result(result, fingerprint));
    return {};
  }
  Result<> pack_inputs(const ByteSink& sink) override {
    return cache::pack_inputs(fingerprint, sink);
  }
  Result<> unpack_inputs(const ByteSource& /*inputs*/) override {
    return fail(ErrorCode::internal, "only a helper unpacks inputs");
  }

  fs::path output;
  std::string makes;
  launcher::Announcement command;
  cache::Fingerprint fingerprint;
  cache::Printed printed;
  std::optional<Error> uncacheable;
  std::function<void()> while_running;
  bool fails = false;
  int kills = 0;  ///< So many of its first runs are killed for memory.
  int runs = 0;
  std::stop_source ending;
};

/// A coordinator's cache with one scope, in memory.
struct MemoryFarm : pipeline::FarmPacks, pipeline::FarmCache {
  Result<> fetch(const protocol::Pack& pack, const ByteSink& sink,
                 const std::stop_token& /*stop*/) override {
    const std::scoped_lock lock(mutex);
    const std::string& bytes = packs[pack.sha256];
    if (sha256(bytes) != pack.sha256) return fail(ErrorCode::corrupt, "another digest");
    return sink(bytes);
  }
  Result<> send(const protocol::Pack& pack, ByteSource bytes,
                const std::stop_token& /*stop*/) override {
    const std::scoped_lock lock(mutex);
    if (is_down) return fail(ErrorCode::unreachable, "nobody listens");
    std::string& stored = packs[pack.sha256] = "";
    return pump(bytes, [&](std::string_view piece) -> Result<> {
      stored += piece;
      return {};
    });
  }
  Result<protocol::CacheAnswer> look_up(const protocol::CacheQuery& query,
                                        const std::stop_token& /*stop*/) override {
    const std::scoped_lock lock(mutex);
    ++look_ups;
    if (is_down) return fail(ErrorCode::unreachable, "nobody listens");
    if (look_ups <= busy_answers || (is_busy_with && is_busy_with(query.key))) {
      return protocol::CacheAnswer{.compiling_in = 41};
    }
    const auto found = entries.find(query.key);
    if (found == entries.end()) return protocol::CacheAnswer{.nearest = latest};
    return protocol::CacheAnswer{.hit = found->second};
  }
  Result<> record(const protocol::CacheEntry& entry, const std::stop_token& /*stop*/) override {
    const std::scoped_lock lock(mutex);
    latest = entries[entry.key] = entry;
    return {};
  }
  Result<> give_up(const std::string& key, const std::stop_token& /*stop*/) override {
    const std::scoped_lock lock(mutex);
    given_up.push_back(key);
    return {};
  }
  Result<> dispute(const protocol::CacheEntry& entry, const std::stop_token& /*stop*/) override {
    const std::scoped_lock lock(mutex);
    disputed.push_back(entry.key);
    entries.erase(entry.key);
    return {};
  }

  std::mutex mutex;
  std::map<std::string, std::string> packs;
  std::map<std::string, protocol::CacheEntry> entries;
  std::optional<protocol::CacheEntry> latest;
  std::vector<std::string> given_up;
  std::vector<std::string> disputed;
  int look_ups = 0;
  int busy_answers = 0;  ///< So many of the first answers name another job.
  std::function<bool(const std::string&)> is_busy_with;  ///< Asked under the lock.
  bool is_down = false;
};

}  // namespace kernelfarm::test
