#include "stages/privacy/scene/thumbnail.hpp"

#include <cmath>
#include <numeric>

#include "stages/privacy/boxes.hpp"

namespace cutwater {
namespace {

constexpr int columns = Thumbnail::size.width;
constexpr int rows = Thumbnail::size.height;

/// The mean of `value(sample)` over a box; 0 if that lies outside the thumbnail.
template <class Value>
double mean_in(const Thumbnail& thumbnail, const Box& part, const Value& value) {
  const PixelBox pixels = PixelBox::of(part, {Thumbnail::size, thumbnail.box});
  if (pixels.empty()) return 0;
  double sum = 0;
  for (int y = pixels.top; y < pixels.bottom; ++y) {
    for (int x = pixels.left; x < pixels.right; ++x)
      sum += thumbnail.samples[y * columns + x].*value;
  }
  return sum / ((pixels.right - pixels.left) * (pixels.bottom - pixels.top));
}

}  // namespace

Thumbnail::Patch Thumbnail::patch(const Box& part, std::uint8_t ThumbnailSample::* luma) const {
  constexpr int side = 20;
  static_assert(side * side == Patch{}.size());
  Patch result;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const Box cell{1.0 * x / side, 1.0 * y / side, (x + 1.0) / side, (y + 1.0) / side};
      result[y * side + x] = static_cast<float>(mean_in(*this, within(part, cell), luma));
    }
  }
  return result;
}

double Thumbnail::foreground_share(const Box& part) const {
  return mean_in(*this, part, &ThumbnailSample::foreground);
}

bool Thumbnail::scene_differs_from(const Thumbnail& earlier) const {
  constexpr int least_samples = 24;
  const double gain = (mean_in(*this, box, &ThumbnailSample::scene) + 1) /
                      (mean_in(earlier, box, &ThumbnailSample::scene) + 1);
  int changed = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double expected = gain * earlier.samples[i].scene;
    if (std::abs(samples[i].scene - expected) > 12 + expected / 8) ++changed;
  }
  return changed >= least_samples;
}

std::vector<Box> Thumbnail::foreground_boxes() const {
  std::vector<bool> reached(samples.size());
  std::vector<int> pending;
  const auto reach = [&](int index) {
    if (!samples[index].foreground || reached[index]) return;
    reached[index] = true;
    pending.push_back(index);
  };
  const Viewport viewport{size, box};
  std::vector<Box> boxes;
  for (int first = 0; first < columns * rows; ++first) {
    reach(first);
    for (bool is_new = true; !pending.empty(); is_new = false) {
      const int x = pending.back() % columns, y = pending.back() / columns;
      pending.pop_back();
      const Box own = viewport.to_source(x, y, x + 1, y + 1);
      if (is_new) boxes.push_back(own);
      boxes.back() = bounding_box(boxes.back(), own);
      // Small gaps are bridged, since a person's mask is often in pieces.
      constexpr int gap = 2;
      for (int j = std::max(y - gap, 0); j <= std::min(y + gap, rows - 1); ++j) {
        for (int i = std::max(x - gap, 0); i <= std::min(x + gap, columns - 1); ++i) {
          reach(j * columns + i);
        }
      }
    }
  }
  return boxes;
}

double likeness(const Thumbnail::Patch& a, const Thumbnail::Patch& b) {
  const auto mean_of = [](const Thumbnail::Patch& patch) {
    return std::accumulate(patch.begin(), patch.end(), 0.0) / patch.size();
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
