#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "kernelfarm/base/result.hpp"

namespace kernelfarm {

constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t mebibyte = 1024 * kibibyte;
constexpr std::uint64_t gibibyte = 1024 * mebibyte;

/// Takes a stream piece by piece. An error ends the stream.
using ByteSink = std::function<Result<>(std::string_view)>;

/// Gives a stream piece by piece, each valid until the next call. An empty piece is the end.
using ByteSource = std::function<Result<std::string_view>()>;

/// Takes bytes for a job's log: any bytes, cut anywhere.
using LogWriter = std::function<void(std::string_view)>;

/// Moves all of `source` into `sink`.
Result<> pump(const ByteSource& source, const ByteSink& sink);

}  // namespace kernelfarm
