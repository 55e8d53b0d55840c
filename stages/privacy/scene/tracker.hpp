#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "stages/privacy/mask_trust.hpp"
#include "stages/privacy/scene/thumbnail.hpp"
#include "stages/step.hpp"

/// Keeps a place covered when the motion model learns what was covered there, for whatever reason.
/// This runs on the back end with every frame, so that no frame comes between the two.
namespace cutwater {

/// What a look has decided about one sample.
struct Verdict {
  enum class Action : std::uint8_t {
    hold,     ///< It was covered before a relearn, and would now have this `color` if vacant.
    release,  ///< Nobody is in the scene that the look saw, which had this `color`.
  };

  std::uint16_t index;
  Action action;
  SampleColor color;
};

/// The state of a sample that has been covered, once its colours are up to date.
CUTWATER_PORTABLE ThumbnailSample::State state_after_cover(const ThumbnailSample& sample,
                                                           bool covered) {
  using State = ThumbnailSample::State;
  if (differs(sample.scene, sample.vacant)) return State::absorbed;
  if (covered) return State::covered;
  // The model soon takes a faint change for noise, well before the scene shows it.
  return differs(sample.picture, sample.vacant.luma) ? State::absorbed : State::clear;
}

/// Applies some verdicts. They travel in the op, since freeing an upload would stall a GPU.
struct ApplyVerdicts {
  static constexpr int capacity = 512;

  ThumbnailSample* samples;
  Verdict verdicts[capacity];

  CUTWATER_PORTABLE void operator()(int i, int /*y*/) const {
    const Verdict verdict = verdicts[i];
    ThumbnailSample& sample = samples[verdict.index];
    if (verdict.action == Verdict::Action::hold) {
      sample.state = ThumbnailSample::State::absorbed;
      sample.vacant = verdict.color;
    } else if (!differs_much(sample.scene, verdict.color)) {
      sample.state = ThumbnailSample::State::clear;
    }
  }
};

/// Brings each of a thumbnail's samples up to date, from four pixels.
struct TrackSamples {
  Plane picture, mask, faint;
  Planes scene;     ///< Its chroma has one value for each sample.
  int faint_shift;  ///< The faint plane's cells have 2^`faint_shift` pixels a side.
  int black;
  MaskUntrusted untrusted, unchecked;
  bool starts_anew;
  ThumbnailSample* samples;

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    using State = ThumbnailSample::State;
    constexpr int columns = Thumbnail::columns, rows = Thumbnail::rows;
    int seen = 0, learned = 0, marked = 0, faintly = 0;
    for (int i = 0; i < 4; ++i) {
      const int x = (4 * column + 1 + i % 2 * 2) * picture.width / (4 * columns);
      const int y = (4 * row + 1 + i / 2 * 2) * picture.height / (4 * rows);
      seen += picture.at(x, y);
      learned += scene.y.at(x, y);
      marked |= mask.at(x, y);
      faintly |= faint.at(x >> faint_shift, y >> faint_shift);
    }

    const int index = row * columns + column;
    ThumbnailSample sample = starts_anew ? ThumbnailSample{} : samples[index];
    const bool covered = (marked | faintly) != 0 && !untrusted();
    // What leaves the mask without having been learned has gone, or was a change of light.
    const bool has_left = sample.state == State::covered && sample.foreground && !covered;
    // Until a new scene has been checked, `vacant` may be of another light.
    const bool may_clear = !unchecked();
    if (has_left && may_clear) sample.state = State::clear;

    const SampleColor last_scene = sample.scene;
    sample.picture = mean_luma(seen);
    sample.scene = {mean_luma(learned), from_grey(scene.cb.at(column, row)),
                    from_grey(scene.cr.at(column, row))};
    sample.foreground = marked != 0;
    if (sample.state == State::clear) {
      // The model may already have learned from the first frame on which someone is covered.
      sample.vacant = covered && may_clear && !starts_anew ? last_scene : sample.scene;
      sample.was_foreground = false;
    }
    if (sample.foreground) sample.was_foreground = true;
    if (covered || (sample.state != State::clear && may_clear)) {
      sample.state = state_after_cover(sample, covered);
    }
    samples[index] = sample;
  }

  CUTWATER_PORTABLE std::uint8_t mean_luma(int sum) const {
    return static_cast<std::uint8_t>(sum / 4 > black ? sum / 4 - black : 0);
  }

  static constexpr std::int8_t from_grey(int chroma) {
    return static_cast<std::int8_t>(chroma - neutral_chroma);
  }
};

/// Marks what is absorbed in the faint plane, which redaction covers, and paints it grey in the
/// empty scene that `style: background` shows.
struct CoverAbsorbed {
  /// Fewer among 3x3 samples are noise, which `grow` would turn into a large cover.
  static constexpr int least_samples = 3;

  const ThumbnailSample* samples;
  Size size;
  Plane faint;
  int faint_shift;
  Planes empty_scene;  ///< Without `data` if no later stage uses it.

  CUTWATER_PORTABLE void operator()(int column, int row) const {
    constexpr int columns = Thumbnail::columns, rows = Thumbnail::rows;
    int absorbed = 0;
    for (int i = 0; i < 9; ++i) {
      const int x = column + i % 3 - 1, y = row + i / 3 - 1;
      if (x < 0 || x >= columns || y < 0 || y >= rows) continue;
      absorbed += samples[y * columns + x].state == ThumbnailSample::State::absorbed ? 1 : 0;
    }
    if (absorbed < least_samples) return;

    const int left = column * size.width / columns, top = row * size.height / rows;
    const int right = (column + 1) * size.width / columns, bottom = (row + 1) * size.height / rows;
    // Neighbours may share a cell, but they write the same value to it.
    const auto fill = [&](const Plane& plane, int shift, std::uint8_t value) {
      for (int y = top >> shift; y << shift < bottom; ++y) {
        for (int x = left >> shift; x << shift < right; ++x) plane.at(x, y) = value;
      }
    };
    fill(faint, faint_shift, 255);
    if (empty_scene.y.data == nullptr) return;
    fill(empty_scene.y, 0, 128);
    fill(empty_scene.cb, 1, neutral_chroma);
    fill(empty_scene.cr, 1, neutral_chroma);
  }
};

/// Owns one camera's samples in a back end's memory.
class SampleTracker {
 public:
  /// For the next frame. At most one for each sample.
  void set_verdicts(std::vector<Verdict> verdicts) { verdicts_ = std::move(verdicts); }

  /// Follows a frame that the model has just segmented, and adds to its cover. The `scene`'s
  /// chroma is of the thumbnail's size.
  template <class Context>
  const ThumbnailSample* update(const Picture& picture, const Planes& scene, Frame& frame,
                                Context& context) {
    if (!samples_.owner) {
      samples_ =
          context.template new_state<ThumbnailSample>({Thumbnail::columns * Thumbnail::rows, 1});
    }
    const Mask& mask = frame.mask.value();
    const ExtraCover& extra = mask.extra.value();
    const int shift = faint_shift(frame.viewport(), extra);
    for (std::size_t first = 0; first < verdicts_.size(); first += ApplyVerdicts::capacity) {
      const int count = std::min<int>(ApplyVerdicts::capacity, verdicts_.size() - first);
      ApplyVerdicts op{.samples = samples_.data};
      std::copy_n(&verdicts_[first], count, op.verdicts);
      context.for_each({count, 1}, op);
    }
    verdicts_.clear();
    context.for_each(
        Thumbnail::size,
        TrackSamples{.picture = picture.y,
                     .mask = mask.plane,
                     .faint = extra.faint,
                     .scene = scene,
                     .faint_shift = shift,
                     .black = picture.color.full_range ? 0 : 16,
                     .untrusted = {.state = mask.state},
                     .unchecked = {.state = mask.state, .checked_scene_id = extra.checked_scene_id},
                     .starts_anew = std::exchange(box_, frame.box) != frame.box,
                     .samples = samples_.data});
    context.for_each(Thumbnail::size,
                     CoverAbsorbed{samples_.data, picture.size(), extra.faint, shift,
                                   frame.empty_scene ? frame.empty_scene->planes() : Planes{}});
    return samples_.data;
  }

 private:
  static int faint_shift(const Viewport& viewport, const ExtraCover& extra) {
    const double width = viewport.to_pixels({extra.faint_box.x1, 0}).x;
    return std::countr_zero(static_cast<unsigned>(std::lround(width / extra.faint.width)));
  }

  OwnedGrid<ThumbnailSample> samples_;
  Box box_;
  std::vector<Verdict> verdicts_;
};

}  // namespace cutwater
