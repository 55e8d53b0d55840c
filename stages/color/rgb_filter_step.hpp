#pragma once

#include <algorithm>
#include <memory>

#include "core/picture/color_space.hpp"
#include "core/picture/samples.hpp"
#include "stages/color/rgb_filter.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// The results for the pixels over four chroma samples.
struct RgbTile {
  static constexpr int width = 8;
  static constexpr int height = 2;

  FineRgb at[height][width];

  template <class Sum>
  static CUTWATER_PORTABLE int saturated(Sum sum, int shift) {
    constexpr Sum limit = FineRgb::limit;
    const Sum value = sum >> shift;
    return static_cast<int>(value < -limit ? -limit : (value > limit ? limit : value));
  }

  CUTWATER_PORTABLE void write(const ColorSpace& space, const Planes& to, int column,
                               int row) const {
    const int x = column * width;
    const bool has_lower = row * height + 1 < to.y.height;
    Samples<width> upper, lower;
    Samples<width / 2> cb, cr;
    CUTWATER_UNROLL
    for (int i = 0; i < width; i += 2) {
      // At the end of an odd size, the chroma is the mean of the pixels that exist.
      const bool has_right = x + i + 1 < to.y.width;
      FineRgb sum;
      for (int c = 0; c < 3; ++c) {
        const int above = at[0][i].at[c] + (has_right ? at[0][i + 1].at[c] : at[0][i].at[c]);
        const int below = at[1][i].at[c] + (has_right ? at[1][i + 1].at[c] : at[1][i].at[c]);
        sum.at[c] = above + (has_lower ? below : above);
      }
      cb.at[i / 2] = space.cb(sum);
      cr.at[i / 2] = space.cr(sum);
    }
    CUTWATER_UNROLL
    for (int i = 0; i < width; ++i) {
      upper.at[i] = space.luma(at[0][i]);
      lower.at[i] = space.luma(at[1][i]);
    }
    store(to.y, x, row * height, upper);
    if (has_lower) store(to.y, x, row * height + 1, lower);
    store(to.cb, x / 2, row, cb);
    store(to.cr, x / 2, row, cr);
  }
};

/// A 1x1 or 3x3 filter whose sums fit 32 bits, from samples to samples with all else in registers.
template <int Side>
struct SmallRgbFilter {
  static constexpr int radius = Side / 2;
  static constexpr int width = RgbTile::width;

  Planes from, to;
  ColorSpace space;
  int weights[3][3][Side][Side];
  int bias[3];
  int shift;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    RgbTile tile;
    for (auto& line : tile.at) {
      for (FineRgb& sum : line) sum = {{bias[0], bias[1], bias[2]}};
    }
    CUTWATER_UNROLL
    for (int j = -radius; j < RgbTile::height + radius; ++j) {
      FineRgb line[width + 2 * radius];
      convert(column * width, row * RgbTile::height + j, row + (j >> 1), line);
      CUTWATER_UNROLL
      for (int out = 0; out < RgbTile::height; ++out) {
        const int tap_row = j - out + radius;
        if (tap_row >= 0 && tap_row < Side) accumulate(line, tap_row, tile.at[out]);
      }
    }
    for (auto& line : tile.at) {
      for (FineRgb& sum : line) {
        for (int& channel : sum.at) channel = RgbTile::saturated(channel, shift);
      }
    }
    tile.write(space, to, column, row);
  }

  /// One row of the tile, with `radius` more pixels on either side.
  CUTWATER_PORTABLE void convert(int x, int y, int chroma_y, FineRgb* line) const {
    const auto luma = load_clamped<width>(from.y, x, y);
    const auto cb = load_clamped<width / 2>(from.cb, x / 2, chroma_y);
    const auto cr = load_clamped<width / 2>(from.cr, x / 2, chroma_y);
    CUTWATER_UNROLL
    for (int i = -radius; i < width + radius; ++i) {
      line[i + radius] = i >= 0 && i < width ? space.rgb(luma.at[i], cb.at[i / 2], cr.at[i / 2])
                                             : space.rgb(from.y.clamped(x + i, y),
                                                         from.cb.clamped((x + i) >> 1, chroma_y),
                                                         from.cr.clamped((x + i) >> 1, chroma_y));
    }
  }

  CUTWATER_PORTABLE void accumulate(const FineRgb* line, int tap_row, FineRgb* sums) const {
    CUTWATER_UNROLL
    for (int tap = 0; tap < 9 * Side; ++tap) {
      const int out = tap / (3 * Side);
      const int in = tap / Side % 3;
      const int weight = weights[out][in][tap_row][tap % Side];
      CUTWATER_UNROLL
      for (int i = 0; i < width; ++i) sums[i].at[out] += weight * line[i + tap % Side].at[in];
    }
  }
};

struct alignas(8) StoredRgb {
  std::int16_t at[4];
};

struct ConvertToRgb {
  Planes from;
  Grid<StoredRgb> to;
  ColorSpace space;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    const FineRgb pixel =
        space.rgb(from.y.at(x, y), from.cb.at(x / 2, y / 2), from.cr.at(x / 2, y / 2));
    StoredRgb stored{};
    for (int c = 0; c < 3; ++c) stored.at[c] = static_cast<std::int16_t>(pixel.at[c]);
    to.at(x, y) = stored;
  }
};

/// Any filter, with 64-bit sums.
struct LargeRgbFilter {
  static constexpr int width = RgbTile::width;

  Grid<StoredRgb> from;
  Planes to;
  ColorSpace space;
  Size window;
  const int* weights;
  std::int64_t bias[3];
  int shift;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    RgbTile tile;
    CUTWATER_UNROLL
    for (int j = 0; j < RgbTile::height; ++j)
      filter(column * width, row * RgbTile::height + j, tile.at[j]);
    tile.write(space, to, column, row);
  }

  CUTWATER_PORTABLE void filter(int x, int y, FineRgb* results) const {
    std::int64_t sums[width][3]{};
    for (int j = 0; j < window.height; ++j) {
      // Slides along the row, so that each pixel is loaded once.
      StoredRgb pixels[width]{};
      for (int i = 1 - width; i < window.width; ++i) {
        CUTWATER_UNROLL
        for (int k = 0; k + 1 < width; ++k) pixels[k] = pixels[k + 1];
        pixels[width - 1] =
            from.clamped(x + i + width - 1 - window.width / 2, y + j - window.height / 2);
        if (i >= 0) accumulate(pixels, j * window.width + i, sums);
      }
    }
    CUTWATER_UNROLL
    for (int i = 0; i < width; ++i) {
      for (int c = 0; c < 3; ++c)
        results[i].at[c] = RgbTile::saturated(sums[i][c] + bias[c], shift);
    }
  }

  CUTWATER_PORTABLE void accumulate(const StoredRgb* pixels, int tap,
                                    std::int64_t (*sums)[3]) const {
    CUTWATER_UNROLL
    for (int pair = 0; pair < 9; ++pair) {
      const std::int64_t weight = weights[pair * window.width * window.height + tap];
      CUTWATER_UNROLL
      for (int i = 0; i < width; ++i) sums[i][pair / 3] += weight * pixels[i].at[pair % 3];
    }
  }
};

template <class Context>
class RgbFilterStep final : public BasicStep<Context> {
 public:
  template <StageSettings Settings>
  explicit RgbFilterStep(const Settings& settings) : RgbFilterStep(settings.filter) {}
  explicit RgbFilterStep(const RgbFilter& filter) : window_(filter.window), filter_(filter) {}

  void run(Frame& frame, Context& context) override {
    const Picture target = context.new_picture(frame.picture, frame.picture.size());
    if (filter_.narrow && window_ == Size{1, 1}) {
      run_small<1>(frame.picture, target, context);
    } else if (filter_.narrow && window_ == Size{3, 3}) {
      run_small<3>(frame.picture, target, context);
    } else {
      run_large(frame.picture, target, context);
    }
    frame.picture = target;
  }

 private:
  static Size tiles_of(const Picture& picture) {
    return tiles(picture.size(), RgbTile::width, RgbTile::height);
  }

  template <int Side>
  void run_small(const Picture& source, const Picture& target, Context& context) const {
    SmallRgbFilter<Side> op{source.planes(), target.planes(), ColorSpace(source), {}, {},
                            filter_.shift};
    memcpy(op.weights, filter_.weights.data(), sizeof(op.weights));
    std::ranges::copy(filter_.bias, op.bias);
    context.for_each(tiles_of(source), op);
  }

  void run_large(const Picture& source, const Picture& target, Context& context) {
    if (!weights_) weights_ = context.upload(filter_.weights);
    const ColorSpace space(source);
    const auto rgb = context.template new_grid<StoredRgb>(source.size());
    context.for_each(source.size(), ConvertToRgb{source.planes(), rgb, space});
    LargeRgbFilter op{rgb, target.planes(), space, window_, weights_.get(), {}, filter_.shift};
    std::ranges::copy(filter_.bias, op.bias);
    context.for_each(tiles_of(source), op);
  }

  Size window_;
  FixedRgbFilter filter_;
  std::shared_ptr<const int> weights_;  ///< In the back end's memory.
};

template <class Context>
using AdjustStep = RgbFilterStep<Context>;
template <class Context>
using ColorStep = RgbFilterStep<Context>;
template <class Context>
using RgbConvolveStep = RgbFilterStep<Context>;

}  // namespace cutwater
