#pragma once

#include <vector>

#include <gtest/gtest.h>

#include "tests/output/h264/decoders.hpp"

/// Seeded pictures for the encoder, and what the CPU makes of them.
namespace cutwater::test {

enum class Pattern {
  flat,       ///< One colour, which changes.
  noise,      ///< Any sample value, new in each picture.
  extremes,   ///< Only 0 and 255, in cells of one size, which turn over in each picture.
  panning,    ///< A smooth texture that moves by fractions of a pixel, or by dozens.
  patchwork,  ///< A still texture with patches of all of those, and grain.
  pixelated,  ///< Flat blocks of 80 pixels, as in a cover, whose colours waver.
};

/// Picture number `time` of the scene that `seed` picks.
Picture draw(Pattern scene, Size size, unsigned seed, int time);

struct TestVideo {
  h264::Settings settings;
  std::vector<h264::Input> inputs;

  /// Appends pictures at the nominal rate.
  TestVideo& add(Pattern scene, Size size, int count, unsigned seed = 1);
};

/// A few scenes with any settings, sizes from `smallest` up, and keyframes here and there.
TestVideo random_stream(unsigned seed, Size smallest = {2, 2});

struct Encoded {
  AccessUnits units;
  std::vector<std::string> reconstructions;
};

Encoded encode_on_cpu(const TestVideo& stream);

/// Names the first difference, and prints no samples.
testing::AssertionResult same(const std::vector<std::string>& actual,
                              const std::vector<std::string>& expected);

}  // namespace cutwater::test
