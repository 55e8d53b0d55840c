#pragma once

/// The motion model's constants. Times are in milliseconds of stream time.
namespace cutwater::motion {

// Trust.
inline constexpr int sample_gap_ms = 200;  ///< Between warm-up samples.
inline constexpr int confirm_ms = 300;     ///< A shorter mismatch is a flash, not a new scene.
inline constexpr int sudden_ms = 700;   ///< What has been foreground for longer is no part of one.
inline constexpr int recheck_ms = 500;  ///< Distrust after a reconnect.
inline constexpr int settle_ms = 10'000;  ///< The longest wait for a changed scene to come to rest.

// How long each average remembers.
inline constexpr int gain_memory_ms = 500;
inline constexpr int mean_memory_ms = 10'000;
inline constexpr int spread_memory_ms = 8000;

// A residual's tolerance is its floor, in grey levels, plus this many sixteenths of its spread.
inline constexpr int spread_factor = 22;
inline constexpr int luma_floor = 8;
inline constexpr int chroma_floor = 4;
inline constexpr int texture_floor = 3;

// How much of its luma, in 256ths, a surface may lose in a shadow or gain in a glare.
inline constexpr int shadow_depth = 100;
inline constexpr int glare_height = 40;

// What a sign of foreground adds to a cell's bias when it is as large as its tolerance.
inline constexpr int luma_weight = 26;
inline constexpr int beyond_light_weight = 16;
inline constexpr int chroma_weight = 12;
inline constexpr int held_weight = 8;
inline constexpr int context_luma_weight = 12;
inline constexpr int context_texture_weight = 14;

// What the signs of background take from it.
inline constexpr int prior_weight = 47;
inline constexpr int same_pattern_weight = 16;
inline constexpr int context_same_pattern_weight = 30;
inline constexpr int blink_weight = 48;
inline constexpr int bleed_weight = 20;
inline constexpr int halo_weight = 16;

/// Among small pixels, smoothness reaches less far across the scene and clears fewer faint
/// changes. Cells of 2x2 pixels lose this much bias instead, and larger ones twice as much.
inline constexpr int small_pixel_weight = 3;

/// Evidence beyond this would only push the mask's border outwards.
inline constexpr int max_bias = 40;

// A visit this short is a blink. Blinks of one luma raise a cell's unrest, and from `calm` on
// that luma counts as background.
inline constexpr int blink_ms = 700;
inline constexpr int blink_unrest = 6000;
inline constexpr int calm = 12'000;

// A ghost must hold still for half as long as the background was seen, within these limits.
inline constexpr int ghost_min_ms = 300;
inline constexpr int ghost_max_ms = 3000;
/// A background seen for this long takes a wider and clearer vote to overturn.
inline constexpr int established_ms = 4000;

}  // namespace cutwater::motion
