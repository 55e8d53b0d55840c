#pragma once

#include "stages/segment/motion/state.hpp"

/// The motion model's view of the whole picture: exposure, scene changes and trust.
namespace cutwater::motion {

/// How many sampled cells there are of some kind, and how many of those have changed.
struct ChangeCount {
  int cells, changed;
};

/// The changes in one of the picture's 4x4 regions.
struct RegionChanges {
  static constexpr int per_side = 4;
  static constexpr int count = per_side * per_side;

  ChangeCount covered;     ///< All cells, and those that differ for whatever reason.
  ChangeCount sudden;      ///< All cells, and those that changed just now, as at a light switch.
  ChangeCount edges;       ///< Cells on edges, which change when the camera moves.
  ChangeCount coloured;    ///< Coloured cells, which change at a switch to infrared.
  int light, usual_light;  ///< Sums of luma over the cells that show their background.
};

/// A learned scene, and where its differences from the picture are counted.
struct WatchedScene {
  Cells cells;
  Scene* scene;
  RegionChanges* regions;
};

/// Compares a sparse lattice of cells with their background. A call takes a few in one row.
struct CountChanges {
  static constexpr int pitch = 4;
  static constexpr int cells_per_call = 4;

  Grid<CellColor> now;
  Plane ignored;
  int shift;
  WatchedScene current, previous;

  CUTWATER_PORTABLE void operator()(int call, int row) const {
    if (current.scene->monitored()) compare(current, call, row);
    if (current.scene->may_return()) compare(previous, call, row);
  }

  CUTWATER_PORTABLE void compare(const WatchedScene& learned, int call, int row) const {
    const int y = row * pitch;
    const int first = call * cells_per_call * pitch;
    RegionChanges found{};
    CUTWATER_UNROLL
    for (int i = 0; i < cells_per_call; ++i) {
      const int x = first + i * pitch + row % pitch;
      if (x >= now.width) continue;
      if (ignored.data == nullptr || ignored.at(x << shift, y << shift) == 0) {
        inspect(learned, x, y, found);
      }
    }
    RegionChanges& region =
        learned.regions[y * RegionChanges::per_side / now.height * RegionChanges::per_side +
                        first * RegionChanges::per_side / now.width];
    add(region.covered, found.covered);
    add(region.sudden, found.sudden);
    add(region.edges, found.edges);
    add(region.coloured, found.coloured);
    accumulate(region.light, found.light);
    accumulate(region.usual_light, found.usual_light);
  }

  CUTWATER_PORTABLE void inspect(const WatchedScene& learned, int x, int y,
                                 RegionChanges& found) const {
    const Cells& cells = learned.cells;
    const CellColor color = now.at(x, y);
    const Mean mean = cells.mean.at(x, y);
    const Spread spread = cells.spread.at(x, y);
    const Candidate candidate = cells.candidate.at(x, y);
    const CellColor usual = mean.color(learned.scene->slow_gain);
    const int luma_noise = whole_levels(3 * spread.luma) + luma_floor;
    const int chroma_noise = whole_levels(3 * spread.chroma) + chroma_floor;
    const int luma_change = magnitude(color.y - usual.y);
    const int chroma_change = magnitude(color.cb - usual.cb) + magnitude(color.cr - usual.cr);

    // A small step of exposure is compensated, so a small change counts only if the mask agrees.
    const bool differs =
        luma_change > luma_noise + usual.y / 16 || chroma_change > 2 * chroma_noise ||
        (candidate.present && (luma_change > luma_floor || chroma_change > chroma_floor));
    // A crowd that has gathered, or someone who has come close, is no new scene.
    const bool recent = candidate.run_ms < sudden_ms;
    const bool changed = differs && recent;
    count(found.covered, differs);
    count(found.sudden, changed);
    const int edge = whole_levels(larger(magnitude(cells.mean.clamped(x + 2, y).y - mean.y),
                                         magnitude(cells.mean.clamped(x, y + 2).y - mean.y)));
    if (edge > 2 * luma_noise) count(found.edges, changed);
    const int tint = magnitude(usual.cb - neutral_chroma) + magnitude(usual.cr - neutral_chroma);
    if (tint > 2 * chroma_noise) count(found.coloured, recent && 4 * chroma_change > 3 * tint);

    if (differs || candidate.present) return;
    found.light += color.y;
    found.usual_light += whole_levels(mean.y);
  }

  CUTWATER_PORTABLE static void count(ChangeCount& counted, bool changed) {
    ++counted.cells;
    counted.changed += changed ? 1 : 0;
  }

  CUTWATER_PORTABLE static void add(ChangeCount& total, ChangeCount found) {
    accumulate(total.cells, found.cells);
    accumulate(total.changed, found.changed);
  }
};

/// How the whole picture compares with a learned scene.
struct SceneComparison {
  bool mismatch;
  ChangeCount all{};  ///< The cells, and those that differ.
  int light = 0, usual_light = 0;

  /// Sums the regions' counts, and clears them for the next frame.
  CUTWATER_PORTABLE explicit SceneComparison(RegionChanges* regions) {
    ChangeCount covered{}, sudden{}, edges{}, coloured{};
    CUTWATER_UNROLL
    for (int i = 0; i < RegionChanges::count; ++i) {
      const RegionChanges region = regions[i];
      count_region(covered, region.covered, 1, 7);
      count_region(sudden, region.sudden, 1, 4);
      count_region(edges, region.edges, 8, 4);
      count_region(coloured, region.coloured, 8, 4);
      all = {all.cells + region.covered.cells, all.changed + region.covered.changed};
      light += region.light;
      usual_light += region.usual_light;
    }
    for (int i = 0; i < RegionChanges::count; ++i) regions[i] = {};
    mismatch = (covered.changed > 0 && 8 * covered.changed >= 7 * covered.cells) ||
               most(sudden, 1) || most(edges, 6) || most(coloured, 6);
  }

  /// Taking up a stored scene needs a closer match than keeping the one in use.
  constexpr bool matches() const { return !mismatch && 5 * all.changed <= 2 * all.cells; }

  /// A region with enough cells of a kind has changed if at least `tenths` tenths of them have.
  CUTWATER_PORTABLE static void count_region(ChangeCount& total, ChangeCount region, int enough,
                                             int tenths) {
    if (region.cells >= enough)
      CountChanges::count(total, 10 * region.changed >= tenths * region.cells);
  }

  /// Counting regions rather than cells keeps one large object from passing for a new scene.
  static constexpr bool most(ChangeCount total, int enough) {
    return total.changed >= enough && 4 * total.changed >= 3 * total.cells;
  }
};

/// Updates trust, warm-up and gain from the regions' counts. It is called once.
struct UpdateScene {
  WatchedScene current, previous;
  FrameClock clock;
  MaskState* mask_state;

  CUTWATER_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    Scene scene = *current.scene;
    SceneComparison comparison(current.regions);
    const bool returned = scene.may_return() && SceneComparison(previous.regions).matches();
    if (scene.seeded && scene.monitored()) {
      scene.seeded = comparison.mismatch = !comparison.matches();
    }

    const int elapsed_ms = clock.damaged || clock.after_reconnect ? 0 : clock.elapsed_ms;
    scene.mismatch_ms =
        comparison.mismatch && scene.mismatched ? scene.mismatch_ms + elapsed_ms : 0;
    scene.mismatched = comparison.mismatch;
    scene.recheck_ms =
        clock.after_reconnect ? recheck_ms : larger(scene.recheck_ms - elapsed_ms, 0);
    scene.settle_ms = larger(scene.settle_ms - elapsed_ms, 0);
    scene.return_ms = larger(scene.return_ms - clock.elapsed_ms, 0);
    scene.copy = Scene::Copy::none;

    const bool relearn = scene.mismatch_ms >= confirm_ms;
    // A camera that is still being turned makes one scene change, however often warm-up restarts.
    // A seed that is out of date makes none.
    const bool changed = relearn && scene.warm() && !scene.seeded;
    if (returned && !clock.damaged && (relearn || !scene.warm())) {
      scene = restored(scene.recheck_ms);
      comparison.usual_light = 0;  // It is of the other scene.
    } else if (changed) {
      *previous.scene = scene;
      scene = {.settle_ms = settle_ms, .return_ms = return_ms, .copy = Scene::Copy::save};
    } else if (relearn) {
      scene = {.settle_ms = scene.seeded ? settle_ms : scene.settle_ms,
               .return_ms = scene.return_ms};
    }
    if (scene.id == 0) scene.id = clock.unused_id;

    advance(scene, scene.mismatched || scene.samples == 0 ? 0 : elapsed_ms);
    follow_light(scene, comparison);
    *current.scene = scene;
    *mask_state = {.trusted = scene.warm() && !scene.mismatched && scene.recheck_ms == 0,
                   .scene_changed = changed,
                   .scene_id = scene.id};
  }

  CUTWATER_PORTABLE Scene restored(int recheck_left_ms) const {
    Scene scene = *previous.scene;
    scene.mismatch_ms = scene.return_ms = 0;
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
  }

  CUTWATER_PORTABLE static void follow_light(Scene& scene, const SceneComparison& sum) {
    if (!scene.warm()) scene.gain = scene.slow_gain = gain_one;
    if (!scene.warm() || scene.mismatched || sum.usual_light == 0) return;
    const auto gain = static_cast<int>(std::int64_t{gain_one} * sum.light / sum.usual_light);
    scene.gain = clamp(gain, gain_one / 4, 4 * gain_one);
    scene.slow_gain +=
        portion(scene.gain - scene.slow_gain, rate_for(scene.elapsed_ms, gain_memory_ms));
  }
};

}  // namespace cutwater::motion
