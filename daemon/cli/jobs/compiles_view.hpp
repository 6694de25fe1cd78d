#pragma once

#include <string>

#include "kernelfarm/protocol/job.hpp"

#include "output/display.hpp"

/// A job's compiles as people read them. Each is empty where there is nothing to tell.
namespace kernelfarm::cli {

/// Names the workers that helped.
std::string helpers_line(const protocol::Job& job);

/// "Cache: 24 hits, 2 misses; saved 1 h 52 min.", and the helpers' line.
std::string cache_lines(const protocol::Job& job);

/// The GPU compiles that ran, the longest first, each with why it was no hit.
std::string misses_table(const protocol::Job& job, Palette palette);

/// The hits too.
std::string compiles_table(const protocol::Job& job, Palette palette);

}  // namespace kernelfarm::cli
