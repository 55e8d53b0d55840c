#include "stages/privacy/scene/thumbnail.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "stages/privacy/boxes.hpp"

namespace cutwater {
namespace {

/// The mean of `value(sample)` over a box; 0 if that lies outside the thumbnail.
template <class Value>
double mean_in(const Thumbnail& thumbnail, const Box& part, const Value& value) {
  const PixelBox pixels = PixelBox::of(part, {Thumbnail::size, thumbnail.box});
  if (pixels.empty()) return 0;
  double sum = 0;
  for (int y = pixels.top; y < pixels.bottom; ++y) {
    for (int x = pixels.left; x < pixels.right; ++x)
      sum += std::invoke(value, thumbnail.samples[y * Thumbnail::columns + x]);
  }
  return sum / ((pixels.right - pixels.left) * (pixels.bottom - pixels.top));
}

template <class Luma>
Thumbnail::Patch patch_of(const Thumbnail& thumbnail, const Box& part, const Luma& luma) {
  constexpr int side = 20;
  static_assert(side * side == Thumbnail::Patch{}.size());
  Thumbnail::Patch result;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const Box cell{1.0 * x / side, 1.0 * y / side, (x + 1.0) / side, (y + 1.0) / side};
      result[y * side + x] = static_cast<float>(mean_in(thumbnail, within(part, cell), luma));
    }
  }
  return result;
}

}  // namespace

Thumbnail::Patch Thumbnail::picture_in(const Box& part) const {
  return patch_of(*this, part, &ThumbnailSample::picture);
}

Thumbnail::Patch Thumbnail::scene_in(const Box& part) const {
  return patch_of(*this, part, [](const ThumbnailSample& sample) { return sample.scene.luma; });
}

double Thumbnail::foreground_share(const Box& part) const {
  return mean_in(*this, part, &ThumbnailSample::foreground);
}

std::vector<Thumbnail::Region> Thumbnail::absorbed_regions() const {
  std::vector<bool> reached(samples.size());
  std::vector<Region> regions;
  std::vector<int> pending;
  const auto reach = [&](int index, int first) {
    if (samples[index].state != ThumbnailSample::State::absorbed || reached[index]) return;
    if (samples[index].differs_only_in_color() != samples[first].differs_only_in_color()) return;
    reached[index] = true;
    pending.push_back(index);
  };
  for (int first = 0; first < columns * rows; ++first) {
    reach(first, first);
    if (!pending.empty()) regions.emplace_back();
    while (!pending.empty()) {
      const int x = pending.back() % columns, y = pending.back() / columns;
      regions.back().push_back(pending.back());
      pending.pop_back();
      // Small gaps are bridged, since parts of a person match what is behind them.
      constexpr int gap = 2;
      for (int j = std::max(y - gap, 0); j <= std::min(y + gap, rows - 1); ++j) {
        for (int i = std::max(x - gap, 0); i <= std::min(x + gap, columns - 1); ++i) {
          reach(j * columns + i, first);
        }
      }
    }
  }
  return regions;
}

Box Thumbnail::box_around(const Region& region) const {
  const auto [top, bottom] = std::ranges::minmax(region);
  const auto [left, right] =
      std::ranges::minmax(region, {}, [](int index) { return index % columns; });
  return Viewport{size, box}.to_source(left % columns, top / columns, right % columns + 1,
                                       bottom / columns + 1);
}

Thumbnail Thumbnail::moved_to(const Box& other) const {
  Thumbnail moved{other};
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      const Box own = Viewport{size, other}.to_source(x, y, x + 1, y + 1);
      const Point from = Viewport{size, box}.to_pixels(
          {std::midpoint(own.x0, own.x1), std::midpoint(own.y0, own.y1)});
      if (from.x < 0 || from.x >= columns || from.y < 0 || from.y >= rows) continue;
      moved.samples[y * columns + x] =
          samples[static_cast<int>(from.y) * columns + static_cast<int>(from.x)];
    }
  }
  return moved;
}

double likeness(std::span<const float> a, std::span<const float> b) {
  const auto mean_of = [](std::span<const float> luma) {
    return std::accumulate(luma.begin(), luma.end(), 0.0) / luma.size();
  };
  const double mean_a = mean_of(a), mean_b = mean_of(b);
  // Contrast counts relative to brightness, except near black, where that would be all noise.
  constexpr double near_black = 16, no_pattern = 0.02 * 0.02;
  double both = no_pattern * a.size(), only_a = both, only_b = both;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double from_a = (a[i] - mean_a) / (mean_a + near_black);
    const double from_b = (b[i] - mean_b) / (mean_b + near_black);
    both += from_a * from_b;
    only_a += from_a * from_a;
    only_b += from_b * from_b;
  }
  return both / std::sqrt(only_a * only_b);
}

}  // namespace cutwater
