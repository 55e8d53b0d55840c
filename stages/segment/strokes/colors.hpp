#pragma once

#include "stages/segment/strokes/marks.hpp"

/// The colours of object and background as two smoothed histograms, and the costs that follow.
namespace cutwater::strokes {

/// Bins are 8 levels of luma by 4 of each chroma. As a grid, a row holds one luma's.
inline constexpr int luma_bins = 32;
inline constexpr int chroma_bins = 64;
inline constexpr Size histogram_size{chroma_bins * chroma_bins, luma_bins};

template <class T>
constexpr T& bin_of(const Grid<T>& histogram, StrokePixel color) {
  return histogram.at(color.cb / 4 * chroma_bins + color.cr / 4, color.y / 8);
}

struct alignas(8) Bin {
  int object, background;
};

template <class T>
struct Clear {
  Grid<T> grid;

  CUTWATER_PORTABLE void operator()(int x, int y) const { grid.at(x, y) = T{}; }
};

/// Counts the colours under the strokes and, after a cut, all the others. A call takes one row.
struct CountColors {
  Grid<StrokePixel> first;
  Plane reached;  ///< The object as last cut; its `data` is null before the first cut.
  Plane ignored;
  Grid<Bin> counts;
  Bin* total;

  CUTWATER_PORTABLE void operator()(int y, int /*unused*/) const {
    Bin row{};
    for (int x = 0; x < first.width; ++x) {
      const StrokePixel pixel = first.at(x, y);
      const bool painted = pixel.stroke != Stroke::none;
      if (!painted && reached.data == nullptr) continue;
      if (ignored.data != nullptr && ignored.at(x, y) != 0) continue;
      const bool object = painted ? pixel.stroke == Stroke::object : reached.at(x, y) != 0;
      const auto side = object ? &Bin::object : &Bin::background;
      accumulate(bin_of(counts, pixel).*side, 1);
      ++(row.*side);
    }
    accumulate(total->object, row.object);
    accumulate(total->background, row.background);
  }
};

/// Scales both histograms to the same sum.
struct Normalize {
  static constexpr std::int64_t sum = 1 << 30;

  Grid<Bin> counts;
  const Bin* total;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    Bin& bin = counts.at(x, y);
    bin = {static_cast<int>(sum * bin.object / larger(total->object, 1)),
           static_cast<int>(sum * bin.background / larger(total->background, 1))};
  }
};

/// Smooths the histograms along one axis. Long tails give unseen colours a density too.
struct SmoothBins {
  static constexpr int reach = 8;

  Grid<Bin> from, to;
  int axis;  ///< 0 for luma, 1 for Cb, 2 for Cr.

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const int position = axis == 0 ? y : (axis == 1 ? x / chroma_bins : x % chroma_bins);
    const int step = axis == 0 ? from.stride : (axis == 1 ? chroma_bins : 1);
    const int last = (axis == 0 ? luma_bins : chroma_bins) - 1;
    std::int64_t object = 0, background = 0, weights = 0;
    for (int d = larger(-reach, -position); d <= smaller(reach, last - position); ++d) {
      const Bin bin = (&from.at(x, y))[d * step];
      const int spread = 1 + d * d;
      const std::int64_t weight = (1 << 20) / (spread * spread);
      object += weight * bin.object;
      background += weight * bin.background;
      weights += weight;
    }
    to.at(x, y) = {static_cast<int>(object / weights), static_cast<int>(background / weights)};
  }
};

/// log2 of a positive value in 16ths, linear between the powers of two.
constexpr int log2_sixteenths(int value) {
  int octave = 0;
  while (value >> (octave + 1) != 0) ++octave;
  return 16 * octave + static_cast<int>((std::int64_t{value} << 4 >> octave) - 16);
}

/// Each colour's bias: how much likelier it is in the object than in the background.
struct WeighColors {
  /// Added to the densities, so that a colour which neither side has shown leans to background.
  static constexpr int object_floor = 100;
  static constexpr int background_floor = 400;
  static constexpr int per_doubling = 6;
  static constexpr int limit = 60;

  Grid<Bin> density;
  Grid<std::int16_t> bias;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const Bin bin = density.at(x, y);
    const int odds = log2_sixteenths(bin.object + object_floor) -
                     log2_sixteenths(bin.background + background_floor);
    bias.at(x, y) = static_cast<std::int16_t>(clamp(odds * per_doubling / 16, -limit, limit));
  }
};

/// Writes the graph. A stroke fixes its label for as long as its pixel looks as it did in the first
/// frame.
struct StrokeCosts {
  Planes picture;
  Grid<StrokePixel> first;  ///< Its `data` is null if the picture's size has changed since.
  Grid<std::int16_t> color_bias;
  GraphWriter writer;

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const int last_x = picture.y.width - 1;
    const int below = smaller(y + 1, picture.y.height - 1);
    writer.write_run(run * run_length, y, [&](int i) {
      const int x = smaller(run * run_length + i, last_x);
      const StrokePixel pixel = pixel_of(picture, x, y);
      return PixelCosts{bias(pixel, x, y),
                        step(pixel, pixel_of(picture, smaller(x + 1, last_x), y)),
                        step(pixel, pixel_of(picture, x, below))};
    });
  }

  CUTWATER_PORTABLE int bias(StrokePixel pixel, int x, int y) const {
    const StrokePixel then = first.data != nullptr ? first.at(x, y) : StrokePixel{};
    if (then.stroke == Stroke::none || !alike(pixel, then)) return bin_of(color_bias, pixel);
    return then.stroke == Stroke::object ? decisive_bias : -decisive_bias;
  }

  static constexpr int step(StrokePixel a, StrokePixel b) {
    return smaller(2 * distance(a, b), 255);
  }
};

}  // namespace cutwater::strokes
