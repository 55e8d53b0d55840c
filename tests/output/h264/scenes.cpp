#include "tests/output/h264/scenes.hpp"

#include <algorithm>
#include <random>

namespace cutwater::test {
namespace {

unsigned hash(unsigned a, unsigned b, unsigned c = 0) {
  unsigned value = a * 0x9e3779b1U + b * 0x85ebca6bU + c * 0xc2b2ae35U;
  value = (value ^ value >> 15) * 0x2c1b3c6dU;
  value = (value ^ value >> 12) * 0x297a2d39U;
  return value ^ value >> 15;
}

/// Random values on a lattice, blended in between. Positions are in quarters of a pixel.
int smooth(unsigned seed, int x, int y, int log_cell) {
  const int cell = 1 << log_cell;
  const auto blend = [&](int a, int b, int at) { return a * cell + (b - a) * (at & (cell - 1)); };
  const auto row = [&](int index) {
    return blend(hash(seed, x >> log_cell, index) & 255,
                 hash(seed, (x >> log_cell) + 1, index) & 255, x);
  };
  return blend(row(y >> log_cell), row((y >> log_cell) + 1), y) >> 2 * log_cell;
}

int sample_at(Pattern scene, unsigned seed, int plane, int x, int y, int time) {
  const unsigned own = hash(seed, plane);
  switch (scene) {
    case Pattern::flat:
      return clamp(static_cast<int>(hash(own, time / 2) % 400) - 70, 0, 255);
    case Pattern::noise:
      return hash(own + time, x, y) & 255;
    case Pattern::extremes:
      return (hash(own, x >> seed % 5, y >> seed % 5) + time) % 2 * 255;
    case Pattern::panning: {
      const int speed = seed % 4 == 0 ? 100 : 9;
      const int at_x = 4 * x + time * (static_cast<int>(hash(seed, 7) % (2 * speed)) - speed);
      const int at_y = 4 * y + time * (static_cast<int>(hash(seed, 8) % (2 * speed)) - speed);
      return (3 * smooth(own, at_x, at_y, 7) + smooth(own, at_x, at_y, 4)) / 4;
    }
    case Pattern::pixelated:
      return static_cast<int>(40 + hash(own, x / 80, y / 80) % 160 +
                              hash(own + time, x / 80, y / 80) % 12);
    case Pattern::patchwork:
      break;
  }
  const unsigned patch = hash(seed, (x + 3 * time) / 27, y / 21);
  if (patch % 12 < 4) return sample_at(Pattern(patch % 12), patch >> 8, plane, x, y, time);
  const int grain = static_cast<int>(hash(own + time, x, y) % (1 + patch % 7));
  return clamp(sample_at(Pattern::panning, seed, plane, x, y, 0) + grain, 0, 255);
}

}  // namespace

Picture draw(Pattern scene, Size size, unsigned seed, int time) {
  BufferPool pool;
  Picture picture = Picture{}.blank_like(pool, size);
  const Plane planes[] = {picture.y, picture.cb, picture.cr};
  for (int index = 0; index < 3; ++index) {
    const int scale = index == 0 ? 1 : 2;
    for (int y = 0; y < planes[index].height; ++y) {
      for (int x = 0; x < planes[index].width; ++x) {
        planes[index].at(x, y) = sample_at(scene, seed, index, scale * x, scale * y, time);
      }
    }
  }
  return picture;
}

TestVideo& TestVideo::add(Pattern scene, Size size, int count, unsigned seed) {
  for (int time = 0; time < count; ++time) {
    inputs.push_back(
        {draw(scene, size, seed, time), from_seconds(inputs.size() / settings.frame_rate.value())});
  }
  return *this;
}

TestVideo random_stream(unsigned seed, Size smallest) {
  std::mt19937 random(seed);
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  const auto any_size = [&] {
    // The tallest are deblocked in several parts.
    const Size limits[] = {{0, 0}, {20, 20}, {130, 90}, {130, 90}, {50, 380}};
    const Size limit = limits[between(0, 4)];
    return Size{smallest.width + between(0, limit.width),
                smallest.height + between(0, limit.height)};
  };

  TestVideo stream;
  const int mode = between(0, 9);
  if (mode < 7) stream.settings.qp = mode == 0 ? 0 : (mode == 1 ? 51 : between(0, 51));
  if (mode == 7) stream.settings.bitrate = between(5'000, 500'000);
  if (mode == 8) stream.settings.max_bitrate = between(5'000, 500'000);
  Size size = any_size();
  for (int scenes = between(1, 3); scenes > 0; --scenes) {
    if (between(0, 3) == 0) size = any_size();
    const auto scene = Pattern(std::min(between(0, 6), static_cast<int>(Pattern::patchwork)));
    const int count = between(1, 5);
    stream.add(scene, size, count, random());
  }
  for (h264::Input& input : stream.inputs) input.keyframe = between(0, 7) == 0;
  return stream;
}

Encoded encode_on_cpu(const TestVideo& stream) {
  h264::CpuEncoder encoder(stream.settings);
  Encoded encoded;
  for (const h264::Input& input : stream.inputs) {
    encoded.units.push_back(encoder.encode(input));
    encoded.reconstructions.push_back(samples_of(encoder.reconstruction().planes()));
  }
  return encoded;
}

testing::AssertionResult same(const std::vector<std::string>& actual,
                              const std::vector<std::string>& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " pictures, not " << expected.size();
  }
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "picture " << got - actual.begin() << " differs at byte "
         << std::ranges::mismatch(*got, *wanted).in1 - got->begin() << " of " << wanted->size();
}

}  // namespace cutwater::test
