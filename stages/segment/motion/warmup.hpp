#pragma once

#include "stages/segment/motion/state.hpp"

/// How the motion model first learns a scene.
namespace cutwater::motion {

/// By counting rather than sorting, which keeps the array in a GPU's registers.
template <int N>
CUTWATER_PORTABLE int median(const std::uint8_t (&values)[N]) {
  int result = 255;
  for (const int candidate : values) {
    int not_above = 0;
    for (const int value : values) not_above += value <= candidate ? 1 : 0;
    if (not_above > N / 2) result = smaller(result, candidate);
  }
  return result;
}

template <int N>
CUTWATER_PORTABLE int median_deviation(const std::uint8_t (&values)[N], int centre) {
  std::uint8_t deviations[N];
  for (int i = 0; i < N; ++i)
    deviations[i] = static_cast<std::uint8_t>(magnitude(values[i] - centre));
  return median(deviations);
}

/// Takes the median of a few samples of each cell, which leaves out whatever passes by. It stands
/// in for `Learn` on every frame that is not learned.
struct WarmUp {
  /// Few calls, so that the other frames cost next to nothing.
  static constexpr int cells_per_call = 16;

  PackedGrid<CellColor> now;
  Cells cells;
  Grid<WarmupSamples> warmup;
  const Scene* scene;
  Grid<ImageUpdate> updates;

  CUTWATER_PORTABLE void operator()(int call, int y) const {
    if (scene->learns) return;
    CUTWATER_NO_UNROLL
    for (int x = call * cells_per_call; x < smaller((call + 1) * cells_per_call, now.width());
         ++x) {
      updates.at(x, y) = scene->new_samples == 0 ? ImageUpdate::keep : sample(x, y);
    }
  }

  CUTWATER_PORTABLE ImageUpdate sample(int x, int y) const {
    Candidate candidate = cells.candidate.at(x, y);
    const bool keeps_mean = candidate.skips_warmup != 0;
    candidate.skips_warmup = keeps_mean && scene->samples < WarmupSamples::count;
    cells.candidate.set(x, y, candidate);
    // A seeded cell has its mean, but has yet to measure its spread.
    if (keeps_mean && !scene->seeded) return ImageUpdate::keep;
    const CellColor color = now.at(x, y);
    WarmupSamples& stored = warmup.at(x, y);
    for (int i = scene->samples - scene->new_samples; i < scene->samples; ++i) {
      stored.y[i] = static_cast<std::uint8_t>(color.y);
      stored.cb[i] = static_cast<std::uint8_t>(color.cb);
      stored.cr[i] = static_cast<std::uint8_t>(color.cr);
    }
    if (scene->samples < WarmupSamples::count) {
      if (keeps_mean) return ImageUpdate::keep;
      if (scene->samples == scene->new_samples) start(x, y, color, 0, 0, {.color = color});
      return ImageUpdate::copy;
    }

    const WarmupSamples samples = stored;
    const CellColor usual{median(samples.y), median(samples.cb), median(samples.cr)};
    const int luma = median_deviation(samples.y, usual.y) * level_one;
    const int chroma =
        (median_deviation(samples.cb, usual.cb) + median_deviation(samples.cr, usual.cr)) *
        level_one;
    if (keeps_mean) {
      cells.spread.set(x, y, first_spread(luma, chroma));
      return ImageUpdate::keep;
    }
    const bool hidden = distance(color, usual) > luma_floor;
    start(x, y, usual, luma, chroma, {.color = color, .stale_image = hidden});
    return hidden ? ImageUpdate::flat : ImageUpdate::copy;
  }

  /// Gives a cell a new background, from which its `luma` and `chroma` usually deviate so much.
  CUTWATER_PORTABLE void start(int x, int y, CellColor usual, int luma, int chroma,
                               Candidate candidate) const {
    cells.mean.set(x, y, Mean::of(usual));
    cells.spread.set(x, y, first_spread(luma, chroma));
    cells.candidate.set(x, y, candidate);
    cells.recurring.set(x, y, {});
  }

  static constexpr Spread first_spread(int luma, int chroma) {
    return {.luma = saturated(luma + level_one),
            .texture = saturated(luma / 2 + level_one),
            .chroma = saturated(chroma + level_one / 2)};
  }
};

}  // namespace cutwater::motion
