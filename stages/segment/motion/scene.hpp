#pragma once

#include "stages/segment/motion/comparison.hpp"

/// The motion model's view of the whole picture: exposure, scene changes and trust.
namespace cutwater::motion {

/// Updates trust, warm-up and gain from the regions' counts. It is called once.
struct UpdateScene {
  WatchedScene current, previous;
  FrameClock clock;
  MaskState* mask_state;

  CUTWATER_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    Scene scene = *current.scene;
    SceneComparison comparison(current.regions);
    const bool returned = scene.may_return() && shows_previous_scene();
    if (scene.seeded && scene.monitored()) {
      scene.seeded = comparison.mismatch = !comparison.matches();
    }

    const int elapsed_ms = clock.damaged || clock.after_reconnect ? 0 : clock.elapsed_ms;
    follow_tremor(scene, comparison.displacement, elapsed_ms);
    const int steady = steady_displacement(scene, comparison.displacement);
    scene.drift_ms = comparison.drifted ? scene.drift_ms + elapsed_ms : 0;
    const bool moving = is_moving(scene, comparison.drifted, steady);
    comparison.mismatch = comparison.mismatch || moving;
    scene.mismatch_ms =
        comparison.mismatch && scene.mismatched ? scene.mismatch_ms + elapsed_ms : 0;
    scene.mismatched = comparison.mismatch;
    scene.recheck_ms =
        clock.after_reconnect ? recheck_ms : larger(scene.recheck_ms - elapsed_ms, 0);
    // A zoom takes longer than an exposure does to settle.
    scene.settle_ms = larger(scene.settle_ms - (moving ? elapsed_ms / 4 : elapsed_ms), 0);
    scene.return_ms = larger(scene.return_ms - clock.elapsed_ms, 0);
    scene.copy = Scene::Copy::none;

    const bool relearn = scene.mismatch_ms >= confirm_ms;
    // A camera that is still being turned makes one scene change, however often warm-up restarts.
    // A seed that is out of date is not reported as one.
    const bool changed = relearn && scene.warm() && !scene.seeded;
    if (returned && !clock.damaged && (relearn || !scene.warm())) {
      scene = restored(scene.recheck_ms);
      comparison.usual_light = 0;  // It was measured against the other scene.
    } else if (changed) {
      *previous.scene = scene;
      // A scene that has drifted is so like the picture that it would be restored at once.
      scene = {
          .settle_ms = settle_ms, .return_ms = moving ? 0 : return_ms, .copy = Scene::Copy::save};
    } else if (relearn) {
      scene = {.settle_ms = scene.seeded ? settle_ms : scene.settle_ms,
               .return_ms = scene.return_ms};
    }
    if (scene.id == 0) scene.id = clock.unused_id;

    advance(scene, scene.mismatched || scene.samples == 0 ? 0 : elapsed_ms);
    follow_light(scene, comparison);
    scene.shake = larger(comparison.displacement - still_displacement, 0);
    follow_nudge(scene, comparison);
    // Tolerances that grew with a slow zoom would hide it.
    scene.spread_rate -= scene.spread_rate * clamp(steady - still_displacement, 0, 56) / 64;
    *current.scene = scene;
    *mask_state = {.trusted = scene.warm() && !scene.mismatched && scene.recheck_ms == 0,
                   .scene_changed = changed,
                   .scene_id = scene.id};
  }

  /// Whether the camera is being turned or zoomed.
  static constexpr bool is_moving(const Scene& scene, bool drifted, int displacement) {
    if (!scene.warm()) return displacement >= moving_displacement;
    return scene.drift_ms >= drift_confirm_ms || (drifted && displacement >= drift_displacement);
  }

  /// A zoom or a turn only raises the displacement, whereas shaking keeps bringing it down again.
  static constexpr void follow_tremor(Scene& scene, int displacement, int elapsed_ms) {
    const int sample = displacement * level_one;
    const int decay = level_one * peak_decay * elapsed_ms / 1000;
    scene.peak_displacement = larger(sample, scene.peak_displacement - decay);
    scene.tremor = towards(scene.tremor, scene.peak_displacement - sample,
                           rate_for(elapsed_ms, tremor_memory_ms));
  }

  /// The part of the `displacement` that shaking does not explain.
  static constexpr int steady_displacement(const Scene& scene, int displacement) {
    return displacement - whole_levels(tremor_weight * scene.tremor);
  }

  CUTWATER_PORTABLE bool shows_previous_scene() const {
    const SceneComparison comparison(previous.regions);
    return comparison.matches() && !comparison.edges_moved;
  }

  CUTWATER_PORTABLE Scene restored(int recheck_left_ms) const {
    Scene scene = *previous.scene;
    scene.mismatch_ms = scene.drift_ms = scene.return_ms = 0;
    scene.recheck_ms = recheck_left_ms;
    scene.mismatched = false;
    scene.copy = Scene::Copy::restore;
    return scene;
  }

  CUTWATER_PORTABLE void advance(Scene& scene, int elapsed_ms) const {
    scene.elapsed_ms = elapsed_ms;
    // A seed leaves only the noise to be measured, which is done in the time of a reconnect's
    // check.
    constexpr int warmup_ms = (WarmupSamples::count - 1) * sample_gap_ms;
    const int aging_ms = scene.seeded ? elapsed_ms * warmup_ms / recheck_ms : elapsed_ms;
    scene.age_ms = smaller(scene.age_ms + aging_ms, mean_memory_ms);
    const int due = smaller(scene.age_ms / sample_gap_ms + 1, WarmupSamples::count);
    scene.new_samples = clock.damaged ? 0 : due - scene.samples;
    scene.samples += scene.new_samples;
    // A young model weighs all that it has seen alike.
    const int memory_ms = scene.age_ms + 1;
    scene.mean_rate = rate_for(elapsed_ms, smaller(memory_ms, mean_memory_ms));
    scene.spread_rate = rate_for(elapsed_ms, smaller(memory_ms, spread_memory_ms));
    scene.light_rate = rate_for(elapsed_ms, light_memory_ms);
    scene.learns = scene.warm() && elapsed_ms > 0;
    scene.most_bias = scene.warm() ? max_bias : -prior_weight;

    const auto steps = [&](int per_second) {
      return (scene.phase_ms + elapsed_ms) * per_second / 1000 - scene.phase_ms * per_second / 1000;
    };
    scene.fast_decay = steps(recurring_fast_decay);
    scene.slow_decay = steps(recurring_slow_decay);
    scene.phase_ms = (scene.phase_ms + elapsed_ms) % 1000;
  }

  /// A nudge of a cell or less is too small for `shake`. It shows only by comparison with the
  /// displacement that this scene's noise usually makes.
  static constexpr void follow_nudge(Scene& scene, const SceneComparison& comparison) {
    scene.nudge = 0;
    if (!scene.warm() || comparison.displacement == 0) return;
    if (100 * comparison.all.changed > most_nudged_percent * comparison.all.cells) return;
    const int sample = comparison.displacement * level_one;
    if (scene.usual_displacement == 0) scene.usual_displacement = sample;
    const int excess = whole_levels(sample - scene.usual_displacement) - nudge_margin;
    scene.nudge = clamp(excess * nudge_gain, 0, 256);
    // The allowance has to last until the cells have learned the new view.
    const int memory_ms = excess > 0 ? nudged_displacement_memory_ms : displacement_memory_ms;
    scene.usual_displacement =
        towards(scene.usual_displacement, sample, rate_for(scene.elapsed_ms, memory_ms));
  }

  CUTWATER_PORTABLE static void follow_light(Scene& scene, const SceneComparison& sum) {
    scene.gain = gain_one;
    if (!scene.warm() || scene.mismatched || sum.usual_light == 0) return;
    const auto gain = static_cast<int>(std::int64_t{gain_one} * sum.light / sum.usual_light);
    scene.gain = clamp(gain, gain_one / 4, 4 * gain_one);
  }
};

}  // namespace cutwater::motion
