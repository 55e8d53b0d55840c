#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/picture/polygon.hpp"
#include "core/picture/samples.hpp"
#include "stages/analyze/zones.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// The foreground pixels of one area, and the box around them.
struct AreaTally {
  int count = 0;
  int left = max_picture_side;
  int top = max_picture_side;
  int right = 0;
  int bottom = 0;
  MaskState state;  ///< A copy, which saves a second read-back.

  /// Many GPU threads may call it at once.
  CUTWATER_PORTABLE void include(const AreaTally& part) {
#ifdef __CUDA_ARCH__
    // The box only ever grows, so reading a stale one is safe, and avoids most of the atomics.
    const AreaTally seen = *this;
    atomicAdd(&count, part.count);
    if (part.left < seen.left) atomicMin(&left, part.left);
    if (part.top < seen.top) atomicMin(&top, part.top);
    if (part.right > seen.right) atomicMax(&right, part.right);
    if (part.bottom > seen.bottom) atomicMax(&bottom, part.bottom);
#else
    count += part.count;
    left = std::min(left, part.left);
    top = std::min(top, part.top);
    right = std::max(right, part.right);
    bottom = std::max(bottom, part.bottom);
#endif
  }
};

struct StartTallies {
  AreaTally* tallies;
  const MaskState* state;

  CUTWATER_PORTABLE void operator()(int area, int /*y*/) const {
    tallies[area] = AreaTally{.state = *state};
  }
};

/// Adds one tile of the mask to the tally of every area. An empty tile costs only its own bytes.
struct TallyTile {
  static constexpr int width = 16;
  static constexpr int height = 8;
  using Rows = Words<width>[height];

  Plane mask;
  const Plane* areas;
  AreaTally* tallies;
  int area_count;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    const int x = column * width;
    const int y = row * height;
    Rows rows{};
    std::uint32_t any = 0;
    CUTWATER_UNROLL
    for (int j = 0; j < height; ++j) {
      if (y + j < mask.height) rows[j] = load_words<width>(mask, x, y + j);
      for (const std::uint32_t word : rows[j].at) any |= word;
    }
    if (any == 0) return;
    for (int area = 0; area < area_count; ++area) {
      const AreaTally part = tally(rows, areas[area], x, y);
      if (part.count > 0) tallies[area].include(part);
    }
  }

  static CUTWATER_PORTABLE AreaTally tally(const Rows& rows, Plane area, int x, int y) {
    AreaTally part;
    Words<width> column_counts{};  // A byte for each column.
    CUTWATER_UNROLL
    for (int j = 0; j < height; ++j) {
      const auto inside = load_words<width>(area, x, std::min(y + j, area.height - 1));
      std::uint32_t any = 0;
      for (int k = 0; k < width / 4; ++k) {
        const std::uint32_t ones = rows[j].at[k] & inside.at[k] & 0x01010101U;
        column_counts.at[k] += ones;
        any |= ones;
      }
      if (any == 0) continue;
      part.top = std::min(part.top, y + j);
      part.bottom = y + j + 1;
    }
    CUTWATER_UNROLL
    for (int i = 0; i < width; ++i) {
      const int count = as_samples(column_counts).at[i];
      if (count == 0 || x + i >= area.width) continue;
      part.count += count;
      part.left = std::min(part.left, x + i);
      part.right = x + i + 1;
    }
    return part;
  }
};

/// The whole picture and the zones, drawn for one viewport. Frames in flight share it.
class ZoneAreas {
 public:
  ZoneAreas(const std::vector<Zone>& zones, const Viewport& viewport, StepContext& context);

  const Viewport& viewport() const { return viewport_; }
  int count() const { return static_cast<int>(areas_.size()); }
  /// In the back end's memory.
  const Plane* planes() const { return planes_.get(); }

  Findings findings(std::span<const AreaTally> tallies) const;

 private:
  struct Area {
    Polygon polygon;
    OwnedPlane plane;
    std::size_t pixels;
  };

  std::size_t find_or_draw(const Polygon& polygon, StepContext& context);

  Viewport viewport_;
  std::vector<Area> areas_;  ///< Distinct; the first is the whole picture.
  std::vector<std::size_t> area_of_zone_;
  std::shared_ptr<const Plane> planes_;
};

template <class Context>
class ZonesStep final : public BasicStep<Context> {
 public:
  explicit ZonesStep(const Zones& settings) : zones_(settings.zones) {}

  void run(Frame& frame, Context& context) override {
    if (!areas_ || areas_->viewport() != frame.viewport()) {
      areas_ = std::make_shared<const ZoneAreas>(zones_, frame.viewport(), context);
    }
    const Mask& mask = frame.mask.value();
    const int count = areas_->count();
    auto* tallies = context.template scratch<AreaTally>(count);
    context.for_each({count, 1}, StartTallies{tallies, mask.state});
    context.for_each(tiles(mask.plane.size(), TallyTile::width, TallyTile::height),
                     TallyTile{mask.plane, areas_->planes(), tallies, count});
    context.template read_back<AreaTally>(
        tallies, count, [areas = areas_](std::span<const AreaTally> values, Frame& done) {
          done.findings = areas->findings(values);
          if (done.mask->extra) done.findings->people_held = done.mask->extra->people_held;
        });
  }

 private:
  std::vector<Zone> zones_;
  std::shared_ptr<const ZoneAreas> areas_;
};

}  // namespace cutwater
