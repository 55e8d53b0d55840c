#pragma once

#include <cstdint>

#include "core/picture/frame.hpp"
#include "stages/segment/costs.hpp"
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

constexpr int whole_levels(int fixed) { return (fixed + level_one / 2) >> 8; }

constexpr std::uint16_t saturated(int value) {
  return static_cast<std::uint16_t>(clamp(value, 0, 0xffff));
}

/// A cell's mean colour in one frame. Luma counts from the range's black.
struct alignas(4) CellColor {
  std::uint8_t y, cb, cr;
};

/// The ways in which a cell can differ from its background, in sixteenths of a grey level.
struct alignas(8) Residuals {
  std::uint16_t luma, chroma, texture;
};

/// A cell's background colour, in `level_one`ths.
struct alignas(8) Mean {
  std::uint16_t y, cb, cr;
  std::uint16_t seen_ms;  ///< How long the cell has shown it; saturates.

  static constexpr Mean of(CellColor color) {
    return {static_cast<std::uint16_t>(color.y * level_one),
            static_cast<std::uint16_t>(color.cb * level_one),
            static_cast<std::uint16_t>(color.cr * level_one), 0};
  }

  /// The luma under a `gain`, still in `level_one`ths.
  constexpr int lit(int gain) const { return smaller(y * gain / gain_one, 255 * level_one); }

  constexpr CellColor color(int gain) const {
    return {static_cast<std::uint8_t>(whole_levels(lit(gain))),
            static_cast<std::uint8_t>(whole_levels(cb)),
            static_cast<std::uint8_t>(whole_levels(cr))};
  }
};

/// A cell's usual residuals while it is background, in `level_one`ths.
struct alignas(8) Spread {
  std::uint16_t luma, chroma, texture;
  std::uint16_t flicker_score;  ///< Rises each time the mask flickers here, and decays.
};

/// What a cell shows now and for how long it has, which may become its new background.
struct alignas(16) Candidate {
  CellColor color;
  std::int32_t still_ms;      ///< How long the candidate has kept still, less a penalty for moving.
  std::uint16_t steady_ms;    ///< How long `color` has held without a break; saturates.
  std::uint16_t run_ms;       ///< How long the cell has been foreground; saturates.
  std::uint8_t flicker_luma;  ///< The luma of the last flicker.
  bool present;               ///< The cell is foreground in the last mask.
  bool lacks_detail;          ///< The background image lacks this cell's detail so far.
  bool skips_warmup;          ///< The warm-up that is under way leaves this cell as it is.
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
  int recheck_ms;   ///< What is left of the check after a reconnect.
  int settle_ms;    ///< Time left in which further change restarts the warm-up.
  int return_ms;    ///< Time left in which the previous scene may be restored.
  bool mismatched;
  bool seeded;  ///< It started from a picture, which the camera's has yet to match.
  Copy copy;
  int gain;        ///< The picture's brightness over the background's.
  int slow_gain;   ///< The same, following only gradual changes.
  int elapsed_ms;  ///< The time step for learning; 0 if this frame must not be learned.
  int mean_rate, spread_rate;

  constexpr bool warm() const { return samples == WarmupSamples::count && new_samples == 0; }
  /// Whether scene changes are looked for. A warm-up compares the picture with its first sample.
  constexpr bool monitored() const {
    return warm() || (settle_ms > 0 && samples > 0) || (seeded && samples == WarmupSamples::count);
  }
  /// Whether the picture is compared with the previous scene too.
  constexpr bool may_return() const { return return_ms > 0 && (mismatched || !warm()); }
};

/// Votes on whether the foreground in a tile of cells is a ghost, cast along the mask's border.
struct Votes {
  static constexpr int tile_shift = 4;
  static constexpr int tile_side = 1 << tile_shift;

  int ghost;   ///< The background has an edge there that the picture lacks.
  int object;  ///< The picture has the edge.
};

/// Views of all that a camera's model keeps per cell.
struct Cells {
  Grid<Mean> mean;
  Grid<Spread> spread;
  Grid<Candidate> candidate;
};

}  // namespace cutwater::motion
