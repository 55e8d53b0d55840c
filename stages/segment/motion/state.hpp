#pragma once

#include <cstdint>

#include "core/picture/frame.hpp"
#include "stages/segment/motion/cell_pass.hpp"
#include "stages/segment/motion/packed_grid.hpp"
#include "stages/segment/motion/tuning.hpp"

/// The motion model's state. Statistics are kept for square cells of pixels. Every picture has
/// about 320x240 cells, so the model behaves alike at any resolution.
namespace cutwater::motion {

/// Rates, gains and fractions of a grey level are fixed-point numbers in which these stand for 1.
inline constexpr int rate_one = 1 << 14;
inline constexpr int gain_one = 1 << 12;
inline constexpr int level_one = 1 << 8;

/// The weight of a new sample in a running average with a time constant of `memory_ms`.
constexpr int rate_for(int elapsed_ms, int memory_ms) {
  return rate_one * elapsed_ms / (memory_ms + elapsed_ms);
}

/// `change * rate`, rounded to nearest.
constexpr int portion(int change, int rate) { return (change * rate + rate_one / 2) >> 14; }

/// The next value of a running average.
constexpr int towards(int value, int sample, int rate) {
  return value + portion(sample - value, rate);
}

constexpr int whole_levels(int fixed) { return (fixed + level_one / 2) >> 8; }

constexpr int saturated(int value) { return clamp(value, 0, 0xffff); }

/// A cell's mean colour in one frame. Luma counts from the range's black.
struct CellColor {
  using Packing = Bits<8, 8, 8>;

  int y, cb, cr;

  constexpr CellColor operator+(CellColor b) const { return {y + b.y, cb + b.cb, cr + b.cr}; }
  constexpr CellColor operator-(CellColor b) const { return {y - b.y, cb - b.cb, cr - b.cr}; }
};

constexpr CellColor lowest(CellColor a, CellColor b) {
  return {smaller(a.y, b.y), smaller(a.cb, b.cb), smaller(a.cr, b.cr)};
}

constexpr CellColor highest(CellColor a, CellColor b) {
  return {larger(a.y, b.y), larger(a.cb, b.cb), larger(a.cr, b.cr)};
}

constexpr CellColor choose(bool condition, CellColor a, CellColor b) {
  return {choose(condition, a.y, b.y), choose(condition, a.cb, b.cb),
          choose(condition, a.cr, b.cr)};
}

/// The ways in which a cell differs from its background, in sixteenths of a grey level.
struct Residuals {
  using Packing = Bits<12, 14, 2, 2, 2, 16, -16>;

  int luma, chroma;  ///< What no change of light explains.
  int relit;         ///< Whether the cell shows its background in another light.
  int familiar;      ///< Whether it shows one of its learned `RecurringColors`.
  /// Whether someone could be here although the mask says not: a recurring colour or swaying has
  /// overruled the evidence, or the cell was hidden and its tile does not show the background yet.
  int doubtful;
  int texture;
  int light_change;  ///< What the light has added to the background's luma.
};

/// A cell's background colour, in `level_one`ths.
struct Mean {
  using Packing = Bits<16, 16, 16, 16>;

  int y;
  int seen_ms;  ///< How long the cell has shown it; saturates.
  int cb, cr;

  static constexpr Mean of(CellColor color) {
    return {color.y * level_one, 0, color.cb * level_one, color.cr * level_one};
  }

  constexpr CellColor color() const {
    return {whole_levels(y), whole_levels(cb), whole_levels(cr)};
  }
};

/// A cell's usual residuals while it is background, in `level_one`ths.
struct Spread {
  using Packing = Bits<16, 16, 16>;

  int luma, texture, chroma;
};

/// What a cell shows now and for how long it has, which may become its new background.
struct Candidate {
  using Packing = Bits<8, 8, 8, 2, 2, 2, 2, 32, 16, 16>;

  CellColor color;
  int present;        ///< Whether the cell is foreground in the last mask.
  int stale_image;    ///< Whether the background image lacks this cell's detail or light so far.
  int skips_warmup;   ///< Whether the warm-up that is under way leaves this cell as it is.
  int has_recurring;  ///< Whether any of the cell's `RecurringColors` has a score.
  int still_ms;       ///< How long the candidate has kept still, less a penalty for moving.
  int steady_ms;      ///< How long `color` has held without a break; saturates.
  int run_ms;         ///< How long the cell has been foreground; saturates.
};

/// A colour other than its background that a cell has shown.
struct RecurringColor {
  CellColor color;
  int score;  ///< Rises each time that the cell returns to it, and decays.
};

struct RecurringColors {
  using Packing = Bits<8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8>;

  RecurringColor first, second, third;

  constexpr bool any() const { return (first.score | second.score | third.score) != 0; }
};

/// The colours that a cell showed during warm-up.
struct WarmupSamples {
  static constexpr int count = 7;

  std::uint8_t y[count], cb[count], cr[count];
};

/// The stream's clock and flags for one frame.
struct FrameClock {
  int elapsed_ms;
  bool damaged, after_reconnect;
  std::int64_t unused_id;  ///< For a scene whose warm-up starts with this frame.
};

/// The state of the whole picture. It changes once a frame, before the cells are compared.
struct Scene {
  /// What this frame does with the copy of the previous scene.
  enum class Copy : std::uint8_t { none, save, restore };

  std::int64_t id;  ///< See `MaskState::scene_id`.
  int age_ms;       ///< Since learning began.
  int samples;      ///< Warm-up samples taken, with this frame's.
  int new_samples;  ///< How many of them this frame gives.
  int mismatch_ms;  ///< How long the picture has not matched the background.
  int drift_ms;     ///< How long nearly all of its patterns have been out of place.
  int recheck_ms;   ///< What is left of the check after a reconnect.
  int settle_ms;    ///< Time left in which further change restarts the warm-up.
  int return_ms;    ///< Time left in which the previous scene may be restored.
  bool mismatched;
  bool seeded;  ///< It started from a picture, which the camera's has yet to match.
  bool learns;  ///< The warm-up is over, and this frame has a time step.
  Copy copy;
  int gain;                ///< The picture's brightness over the background's.
  int most_bias;           ///< Negative during a warm-up, which keeps the mask empty.
  int shake;               ///< The displacement beyond what noise makes.
  int usual_displacement;  ///< The running average of `SceneComparison::displacement`, times 256.
  int peak_displacement;   ///< Its recent peak, which decays. Also times 256.
  int tremor;      ///< How far it usually is below that peak, times 256. Shaking raises this.
  int nudge;       ///< How far the camera may have been nudged, in 256ths of a cell.
  int elapsed_ms;  ///< The time step for learning; 0 if this frame must not be learned.
  int mean_rate, spread_rate, light_rate;
  int phase_ms;                ///< The time that has been learned, modulo a second.
  int fast_decay, slow_decay;  ///< What the scores of `RecurringColors` lose in this frame.

  constexpr bool warm() const { return samples == WarmupSamples::count && new_samples == 0; }
  /// Whether scene changes are looked for. A warm-up compares the picture with its first sample.
  constexpr bool monitored() const {
    return warm() || (settle_ms > 0 && samples > 0) || (seeded && samples == WarmupSamples::count);
  }
  /// Whether the picture is compared with the previous scene too.
  constexpr bool may_return() const { return return_ms > 0 && (mismatched || !warm()); }
};

/// What the full-resolution background does within one cell. It is as wide as a packed word.
enum class ImageUpdate {
  keep,
  blend,  ///< Follows the picture at the means' rate.
  copy,   ///< Takes the picture.
  flat,   ///< Takes the cell's mean, since something hides the background.
};

/// Views of all that a camera's model keeps per cell.
struct Cells {
  PackedGrid<Mean> mean;
  PackedGrid<Spread> spread;
  PackedGrid<Candidate> candidate;
  PackedGrid<RecurringColors> recurring;
};

}  // namespace cutwater::motion
