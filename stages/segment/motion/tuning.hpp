#pragma once

/// The motion model's constants. Times are in milliseconds of stream time.
namespace cutwater::motion {

// Trust.
inline constexpr int sample_gap_ms = 200;  ///< Between warm-up samples.
inline constexpr int confirm_ms = 300;     ///< A shorter mismatch is a flash, not a new scene.
/// A cell that has been foreground for longer than this does not count towards a sudden change.
inline constexpr int sudden_ms = 700;
inline constexpr int recheck_ms = 500;    ///< How long the mask is untrusted after a reconnect.
inline constexpr int settle_ms = 10'000;  ///< The longest wait for a changed scene to come to rest.
/// For so long after a scene change, the picture may return to the scene that it had before.
inline constexpr int return_ms = 60'000;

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

// What each cue for foreground adds to a cell's bias when it is as large as its tolerance.
inline constexpr int luma_weight = 26;
inline constexpr int beyond_light_weight = 16;
inline constexpr int chroma_weight = 12;
inline constexpr int held_weight = 8;
inline constexpr int context_luma_weight = 12;
inline constexpr int context_texture_weight = 14;

// What each cue for background subtracts from the bias.
inline constexpr int prior_weight = 47;
inline constexpr int same_pattern_weight = 16;
inline constexpr int context_same_pattern_weight = 30;
inline constexpr int flicker_weight = 48;
inline constexpr int bleed_weight = 20;
inline constexpr int halo_weight = 16;

/// At high resolutions, smoothness acts over a smaller part of the scene and removes less noise.
/// To make up for it, cells of 2x2 pixels lose this much bias, and larger ones twice as much.
inline constexpr int small_pixel_weight = 3;

/// Evidence beyond this would only push the mask's border outwards.
inline constexpr int max_bias = 40;

// Foreground that lasts at most `flicker_ms` is a flicker. Each flicker of the same luma adds a
// step to the cell's score. Above the threshold, that luma counts as background there.
inline constexpr int flicker_ms = 700;
inline constexpr int flicker_step = 6000;
inline constexpr int flicker_threshold = 12'000;

// A ghost is false foreground, where an object that was learned as background has left. To be
// cleared, it must hold still for half as long as that background was seen, within these limits.
inline constexpr int ghost_min_ms = 300;
inline constexpr int ghost_max_ms = 3000;
/// A background seen for this long takes a wider and clearer vote to overturn.
inline constexpr int established_ms = 4000;

// Faint changes have lower floors, in grey levels, and allow for shading, in 256ths of the luma.
inline constexpr int faint_luma_floor = 2;
inline constexpr int faint_texture_floor = 1;
inline constexpr int faint_shading = 22;
/// Luma scores up to 40 and texture up to 32, so neither is enough alone.
inline constexpr int faint_threshold = 44;

}  // namespace cutwater::motion
