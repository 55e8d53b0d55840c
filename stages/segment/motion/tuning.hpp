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

// The camera's movement, measured as `SceneComparison::displacement`.
inline constexpr int still_displacement = 64;    ///< Noise alone makes this much.
inline constexpr int moving_displacement = 150;  ///< During a warm-up, this starts it over.
inline constexpr int drift_displacement = 216;   ///< Later, this is a scene change if it lasts.
inline constexpr int drift_confirm_ms = 2000;
inline constexpr int peak_decay = 32;    ///< What the peak displacement loses in a second.
inline constexpr int tremor_weight = 3;  ///< How much of the displacement a tremor of 1 explains.
/// A displacement this far above the scene's usual one is a nudge. Each further 256th allows for
/// a shift of `nudge_gain` 256ths of a cell.
inline constexpr int nudge_margin = 12;
inline constexpr int nudge_gain = 5;
/// If more of the cells than this have changed, the cause is an object and not a nudge.
inline constexpr int most_nudged_percent = 10;
/// While more than this share of the patterns is intact, the scene is the same.
inline constexpr int intact_percent = 8;

// How long each average remembers.
inline constexpr int light_memory_ms = 250;
inline constexpr int tremor_memory_ms = 1000;
inline constexpr int displacement_memory_ms = 3000;
inline constexpr int nudged_displacement_memory_ms = 40'000;
inline constexpr int mean_memory_ms = 10'000;
inline constexpr int spread_memory_ms = 8000;

// A residual's tolerance is its floor, in grey levels, plus this many sixteenths of its spread.
inline constexpr int spread_factor = 22;
inline constexpr int luma_floor = 8;
inline constexpr int chroma_floor = 4;
inline constexpr int texture_floor = 3;
/// At black the floors are this many 256ths as high. They gain the slope for every 16 grey levels.
inline constexpr int dark_floor_share = 80;
inline constexpr int dark_floor_slope = 28;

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
inline constexpr int bleed_weight = 20;
inline constexpr int halo_weight = 16;

/// At high resolutions, smoothness acts over a smaller part of the scene and removes less noise.
/// To make up for it, cells of 2x2 pixels lose this much bias, and larger ones twice as much.
inline constexpr int small_pixel_weight = 3;

/// Evidence beyond this would only push the mask's border outwards.
inline constexpr int max_bias = 40;

// Light. Two changes are the same light if they are this close: grey levels, plus 256ths of the
// luma.
inline constexpr int same_light_floor = 3;
inline constexpr int same_light_share = 20;
inline constexpr int light_floor = 2;       ///< Smaller changes are learned at the means' pace.
inline constexpr int most_light_tint = 16;  ///< In grey levels of chroma.
inline constexpr int calm_misfit = 4;       ///< A tile that usually fits worse is restless.
/// Light spreads to a tile that has changed like this many of the lit tiles in reach, and this
/// share of those whose background is within `same_surface_luma` grey levels of its own.
inline constexpr int least_alike_tiles = 2;
inline constexpr int least_alike_percent = 20;
inline constexpr int same_surface_luma = 30;
/// A cell that has been foreground for longer is taken to hide its background from a new light.
inline constexpr int occluded_ms = 300;
inline constexpr int least_occluded_samples = 8;  ///< Of a tile's 25.
/// The light behind an object is estimated from the tiles around it if this many are lit.
inline constexpr int least_surrounding_tiles = 10;
/// In each frame, light spreads over plain tiles in this many passes, each of this many tiles.
inline constexpr int light_passes = 4;
inline constexpr int light_reach = 3;

// Swaying. A tile is active while its cells swing: they have changed within `swing_ms`, and are
// more than `least_swing` grey levels from their means.
inline constexpr int swing_ms = 500;
inline constexpr int least_swing = 56;
inline constexpr int most_active_ms = 20'000;
inline constexpr int sway_from_ms = 1500;      ///< How long a tile must be active to start swaying,
inline constexpr int sway_rise_ms = 3000;      ///< how much longer to do so fully,
inline constexpr int sway_ms_per_tile = 1000;  ///< and how much longer to reach a tile further.
inline constexpr int sway_reach = 3;
inline constexpr int least_swaying_tiles = 8;
/// The sixteenths of the evidence that swaying removes. The rest lets the cut follow a person in
/// among the leaves.
inline constexpr int sway_discount = 10;

// Recurring colours. Each return to a colour earns it `return_score`, plus a point for each 64 ms
// that it stayed. A colour whose score is above the threshold is background.
inline constexpr int return_score = 16;
inline constexpr int most_dwell_score = 40;
inline constexpr int recurring_threshold = 96;
inline constexpr int most_recurring_score = 160;
inline constexpr int novelty_loss = 6;  ///< The sixteenths of each score that a new colour costs.
/// The points lost in a second. The fast rate applies while the cell shows its background, so that
/// people who pass by are soon forgotten.
inline constexpr int recurring_fast_decay = 8;
inline constexpr int recurring_slow_decay = 1;

// A ghost is false foreground, where an object that was learned as background has left. To be
// cleared, it must hold still for half as long as that background was seen, within these limits.
inline constexpr int ghost_quorum = 5;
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
