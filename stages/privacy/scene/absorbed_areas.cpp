#include "stages/privacy/scene/absorbed_areas.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "stages/privacy/boxes.hpp"
#include "stages/privacy/scene/held_places.hpp"

namespace cutwater {
namespace {

using State = ThumbnailSample::State;
using Region = Thumbnail::Region;

constexpr int columns = Thumbnail::columns;
constexpr int rows = Thumbnail::rows;
constexpr PixelBox everywhere{0, 0, columns, rows};

/// The samples within `reach` of one.
PixelBox around(int index, int reach) {
  const int x = index % columns, y = index / columns;
  return {std::max(x - reach, 0), std::max(y - reach, 0), std::min(x + reach + 1, columns),
          std::min(y + reach + 1, rows)};
}

template <class Visit>
void for_each_in(const PixelBox& box, const Visit& visit) {
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) visit(y * columns + x);
  }
}

/// How the scene's light has changed, judged by the samples in a box that were clear.
Relighting relighting_in(const PixelBox& box, const Thumbnail& before, const Thumbnail& now) {
  Relighting relit;
  for_each_in(box, [&](int i) {
    if (before.samples[i].state != State::clear || before.samples[i].scene.luma == 0) return;
    relit.add(before.samples[i].scene, now.samples[i].scene);
  });
  return relit;
}

/// Whether most of a region was too faint for the mask, so that the detector may not see it either.
bool is_faint(const Region& region, const Thumbnail& now) {
  constexpr int clear_contrast = 24;
  const auto faint = std::ranges::count_if(region, [&](int i) {
    const ThumbnailSample& sample = now.samples[i];
    return !sample.was_foreground && std::abs(sample.picture - sample.vacant.luma) < clear_contrast;
  });
  return 2 * faint >= std::ssize(region);
}

/// Tells which samples of a region show only a change of light. The region must be large, and have
/// the vacant scene's pattern. Someone who stands in it is too small to spoil that pattern, so the
/// samples around each one must also fit the region's light.
class IsOnlyRelit {
 public:
  IsOnlyRelit(const Region& region, const Thumbnail& now) : now_(now) {
    if (region.size() < now.samples.size() / 10) return;
    std::vector<float> scene, vacant;
    Relighting relit;
    for (const int i : region) {
      scene.push_back(now.samples[i].scene.luma);
      vacant.push_back(now.samples[i].vacant.luma);
      relit.add(now.samples[i].vacant, now.samples[i].scene);
    }
    if (likeness(scene, vacant) > 0.9) relit_ = relit;
  }

  bool operator()(int index) const {
    if (!relit_) return false;
    int misfits = 0;
    for_each_in(around(index, 2), [&](int i) {
      const ThumbnailSample& sample = now_.samples[i];
      if (sample.state == State::clear) return;
      misfits += differs_much(sample.scene, relit_->expected(sample.vacant, sample.scene));
    });
    return misfits < CoverAbsorbed::least_samples;
  }

 private:
  const Thumbnail& now_;
  std::optional<Relighting> relit_;
};

/// What is absorbed beside the foreground may be a part of someone, such as a dark head, which the
/// detector would not recognise in the scene by itself.
class NearForeground {
 public:
  explicit NearForeground(const Thumbnail& now) {
    for_each_in(everywhere, [&](int i) {
      if (now.samples[i].foreground) blocks_[block_of(i)] = true;
    });
  }

  bool operator()(int index) const {
    const int own = block_of(index);
    return std::ranges::any_of(std::array{own - stride, own, own + stride}, [&](int block) {
      return blocks_[block - 1] || blocks_[block] || blocks_[block + 1];
    });
  }

 private:
  /// Blocks of samples, with a border of empty ones.
  static constexpr int side = 8, stride = columns / side + 2;

  static int block_of(int i) { return (i / columns / side + 1) * stride + i % columns / side + 1; }

  std::array<bool, stride*(rows / side + 2)> blocks_{};
};

}  // namespace

std::vector<Verdict> AbsorbedAreas::after_relearn(const Thumbnail& before, const Thumbnail& now,
                                                  bool searched, Duration time) {
  const Thumbnail old = before.moved_to(now.box);
  last_ = now;
  for_each_in(everywhere, [&](int i) {
    last_.samples[i].state = old.samples[i].state == State::clear ? State::clear : State::absorbed;
  });

  std::vector<Verdict> verdicts;
  std::ranges::fill(release_times_, unseen);
  for (const Region& region : last_.absorbed_regions()) {
    constexpr int margin = 6;
    const Relighting relit = relighting_in(
        PixelBox::of(now.box_around(region), {Thumbnail::size, now.box}, margin), old, now);
    for (const int i : region) {
      ThumbnailSample& sample = last_.samples[i];
      sample.vacant = relit.expected(old.samples[i].vacant, sample.scene);
      sample.state = state_after_cover(sample, sample.foreground);
      verdicts.push_back({static_cast<std::uint16_t>(i), Verdict::Action::hold, sample.vacant});
    }
    const Duration doubtful_until = searched ? time + unconfirmed_for : Duration::max();
    const IsOnlyRelit is_only_relit(region, last_);
    for (const int i : region) release_times_[i] = is_only_relit(i) ? time : doubtful_until;
  }
  return verdicts;
}

std::vector<Verdict> AbsorbedAreas::after_look(const Thumbnail& now, Duration time) {
  const NearForeground is_near_foreground(now);
  const double gain = relighting_in(everywhere, last_, now).gain();
  std::vector<Verdict> verdicts;
  std::vector times(now.samples.size(), unseen);
  Thumbnail left = now;
  for (const Region& region : now.absorbed_regions()) {
    const bool faint = is_faint(region, now);
    const IsOnlyRelit is_only_relit(region, now);
    for (const int i : region) {
      times[i] = release_time(i, region, now, gain);
      if (is_near_foreground(i) || time < times[i]) continue;
      if (times[i] == unseen) {
        times[i] = faint && !is_only_relit(i) ? time + unconfirmed_for : time;
      } else {
        verdicts.push_back(
            {static_cast<std::uint16_t>(i), Verdict::Action::release, now.samples[i].scene});
        left.samples[i].state = State::clear;
        times[i] = unseen;
      }
    }
  }
  last_ = std::move(left);
  release_times_ = std::move(times);
  return verdicts;
}

bool AbsorbedAreas::needs_look(const Thumbnail& now, Duration time) const {
  const std::vector<Region> regions = now.absorbed_regions();
  if (regions.empty()) return false;
  const NearForeground is_near_foreground(now);
  const double gain = relighting_in(everywhere, last_, now).gain();
  return std::ranges::any_of(regions, [&](const Region& region) {
    return std::ranges::count_if(region, [&](int i) {
             return !is_near_foreground(i) && time >= release_time(i, region, now, gain);
           }) >= CoverAbsorbed::least_samples;
  });
}

std::vector<Box> AbsorbedAreas::boxes() const {
  std::vector<Box> boxes;
  for (const Region& region : last_.absorbed_regions()) {
    if (region.size() >= CoverAbsorbed::least_samples) boxes.push_back(last_.box_around(region));
  }
  return boxes;
}

Duration AbsorbedAreas::release_time(int index, const Region& region, const Thumbnail& now,
                                     double gain) const {
  if (release_times_[index] == unseen) return unseen;
  // A speck is too small to be a face, and is not worth the long wait.
  constexpr std::size_t least_samples = 8;
  if (region.size() < least_samples) return Duration::zero();
  // Its neighbours have a say, since parts of someone who has left match what was behind them.
  // Colour has none, since a lamp could change that of someone who is still there.
  int changed = 0;
  for_each_in(around(index, 2), [&](int i) {
    changed += differs_much(now.samples[i].scene.luma,
                            static_cast<int>(gain * last_.samples[i].scene.luma));
  });
  return changed >= 5 ? unseen : release_times_[index];
}

}  // namespace cutwater
