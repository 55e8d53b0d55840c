#pragma once

#include <cstdint>
#include <optional>

#include "core/base/time.hpp"

namespace cutwater::ingest {

/// What a file says of its own length; a pipe may say nothing.
struct Extent {
  bool still = false;                  ///< A single image.
  std::optional<std::int64_t> frames;  ///< Declared, or else estimated from the duration.
  std::optional<Duration> duration;
};

}  // namespace cutwater::ingest
