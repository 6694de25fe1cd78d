#include "compiles_view.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "kernelfarm/base/text.hpp"

namespace kernelfarm::cli {
namespace {

using protocol::Compile;

constexpr std::size_t most_compile_rows = 40;

std::string format_seconds(double seconds) {
  const std::chrono::duration<double> time(std::clamp(seconds, 0.0, 1e9));
  return format_duration(std::chrono::round<Duration>(time));
}

std::string cache_line(const protocol::CacheUse& cache) {
  if (cache.hits == 0 && cache.misses == 0 && cache.bypassed == 0) return "";
  std::string line =
      fmt::format("Cache: {} {}, {} {}", cache.hits, cache.hits == 1 ? "hit" : "hits", cache.misses,
                  cache.misses == 1 ? "miss" : "misses");
  if (cache.bypassed > 0) line += fmt::format(", {} not cacheable", cache.bypassed);
  if (cache.audited > 0) {
    line += fmt::format("; audited {}, of which {} differed", cache.audited, cache.differed);
  }
  if (cache.seconds_saved > 0) line += "; saved " + format_seconds(cache.seconds_saved);
  return line + ".\n";
}

Cell cache_cell(const Compile& compile) {
  const std::string note = compile.cache_note ? ": " + *compile.cache_note : "";
  if (!compile.cached) return compile.cache_note.value_or("miss");
  return {fmt::format("hit, saved {}{}", format_seconds(compile.seconds_saved), note),
          Colour::green};
}

std::string table_of_compiles(const protocol::Job& job, bool with_hits, Palette palette) {
  std::vector<Compile> compiles = job.report.compiles;
  std::erase_if(compiles, [&](const Compile& compile) {
    if (compile.cache_note) return false;
    return compile.cached ? !with_hits : !compile.cache_key;
  });
  if (compiles.empty()) return "";
  std::ranges::sort(compiles, std::greater(), &Compile::seconds);
  const std::size_t left_out = compiles.size() - std::min(compiles.size(), most_compile_rows);
  compiles.resize(compiles.size() - left_out);

  Table table{.headings = {"COMPILE", "WORKER", "TIME", "MEMORY", "CACHE"}};
  table.rows.reserve(compiles.size());
  for (const Compile& compile : compiles) {
    table.rows.push_back(
        {compile.output.substr(compile.output.rfind('/') + 1),
         compile.worker.empty() ? job.worker.value_or("-") : compile.worker,
         format_seconds(compile.seconds),
         compile.peak_memory_bytes == 0 ? "-" : format_size(compile.peak_memory_bytes),
         cache_cell(compile)});
  }
  if (left_out == 0) return table.text(palette);
  return fmt::format("{}And {} more, which --json lists.\n", table.text(palette), left_out);
}

}  // namespace

std::string helpers_line(const protocol::Job& job) {
  std::map<std::string, std::size_t> counts;
  for (const Compile& compile : job.report.compiles) {
    if (!compile.worker.empty() && compile.worker != job.worker) ++counts[compile.worker];
  }
  // A job that is queued again has no worker to tell its helpers from.
  if (counts.empty() || !job.worker) return "";
  std::vector<std::string> helpers;
  helpers.reserve(counts.size());
  for (const auto& [name, count] : counts) {
    helpers.push_back(fmt::format("{} ({})", printable(name), counted(count, "compile")));
  }
  return fmt::format("Helped by {}.\n", join(helpers, ", "));
}

std::string cache_lines(const protocol::Job& job) {
  return cache_line(job.report.cache) + helpers_line(job);
}

std::string misses_table(const protocol::Job& job, Palette palette) {
  return table_of_compiles(job, false, palette);
}

std::string compiles_table(const protocol::Job& job, Palette palette) {
  return table_of_compiles(job, true, palette);
}

}  // namespace kernelfarm::cli
