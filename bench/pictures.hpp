#pragma once

#include <string>

#include "core/picture/frame.hpp"
#include "stages/stages.hpp"

/// Inputs to time stages on, and what the outputs are checked against.
namespace cutwater::bench {

inline constexpr Size full_hd{1920, 1080};

/// Reads a YAML list such as "[sobel, median: {size: 5}]".
Stages stages_from(const std::string& yaml);

/// A host picture of random samples.
Picture noise_picture(BufferPool& pool, Size size, unsigned seed);

/// Some rows of a picture in any memory, from an even `top` on. It shares the samples.
Picture rows_of(Picture picture, int top, int height);

/// What the CPU back end makes of a host picture. Any thread may call it.
Picture on_cpu(const Stages& stages, const Picture& picture);

/// Throws unless two host pictures of one size have the same samples.
void require_same(const Picture& actual, const Picture& expected);

}  // namespace cutwater::bench
