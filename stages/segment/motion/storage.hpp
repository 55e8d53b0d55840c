#pragma once

#include "stages/segment/motion/changes.hpp"
#include "stages/segment/motion/scene.hpp"
#include "stages/segment/motion/surroundings.hpp"
#include "stages/step.hpp"

/// The owners of the motion model's state in a back end's memory.
namespace cutwater::motion {

/// Cells have 2^shift pixels a side: the least that leaves fewer than twice 320x240 of them.
constexpr int cell_shift(Size size) {
  int shift = 0;
  while (shift < 4 && size.area() >> (2 * shift) >= 2 * 320 * 240) ++shift;
  return shift;
}

template <class T>
OwnedPackedGrid<T> new_packed_state(Size size, StepContext& context) {
  return OwnedPackedGrid<T>(context.new_state<std::uint32_t>(PackedGrid<T>::storage(size)));
}

/// A grid of unspecified content, which lives until the frame is done.
template <class T>
PackedGrid<T> new_packed_grid(Size size, StepContext& context) {
  return {context.new_grid<std::uint32_t>(PackedGrid<T>::storage(size))};
}

/// One learned scene. All zeros means that nothing is learned yet.
struct LearnedScene {
  LearnedScene(Size pixels, Size size, StepContext& context)
      : mean(new_packed_state<Mean>(size, context)),
        spread(new_packed_state<Spread>(size, context)),
        candidate(new_packed_state<Candidate>(size, context)),
        recurring(new_packed_state<RecurringColors>(size, context)),
        active_ms(context.new_state<int>(tiles(size, tile_side, tile_side))),
        regions(context.new_state<RegionChanges>({RegionChanges::count, 1})),
        scene(context.new_state<Scene>({1, 1})),
        background{context.new_state<std::uint8_t>(pixels),
                   context.new_state<std::uint8_t>(chroma_size(pixels)),
                   context.new_state<std::uint8_t>(chroma_size(pixels))} {}

  Cells cells() const { return {mean, spread, candidate, recurring}; }
  WatchedScene watched() const { return {mean, spread, candidate, scene.data, regions.data}; }

  OwnedPackedGrid<Mean> mean;
  OwnedPackedGrid<Spread> spread;
  OwnedPackedGrid<Candidate> candidate;
  OwnedPackedGrid<RecurringColors> recurring;
  OwnedGrid<int> active_ms;
  OwnedGrid<RegionChanges> regions;
  OwnedGrid<Scene> scene;
  Picture background;  ///< At full resolution.
};

/// What the model finds out about one frame. It lives until the frame is done.
struct Measurements {
  Measurements(Size size, StepContext& context)
      : now(new_packed_grid<CellColor>(size, context)),
        fits(new_packed_grid<TileFit>(tiles(size, tile_side, tile_side), context)),
        activities(new_packed_grid<TileActivity>(fits.size(), context)),
        surroundings(
            new_packed_grid<Surroundings>({fits.width() * tile_side, fits.height()}, context)),
        residuals(new_packed_grid<Residuals>(size, context)) {}

  PackedGrid<CellColor> now;
  PackedGrid<TileFit> fits;
  PackedGrid<TileActivity> activities;
  PackedGrid<Surroundings> surroundings;
  PackedGrid<Residuals> residuals;
};

/// All that the model keeps of one view.
struct ModelState {
  ModelState(const Viewport& view, bool full, StepContext& context)
      : viewport(view),
        full_range(full),
        shift(cell_shift(view.size)),
        size(tiles(view.size, 1 << shift, 1 << shift)),
        current(view.size, size, context),
        previous(view.size, size, context),
        warmup(context.new_state<WarmupSamples>(size)),
        votes(context.new_state<Votes>(tiles(size, Votes::block_side, Votes::block_side))),
        last_votes(context.new_state<Votes>(votes.size())) {}

  int black() const { return full_range ? 0 : 16; }

  CopyScene copy_op() const {
    const auto pair = []<class T>(const Grid<T>& now, const Grid<T>& before) {
      using Block = CopyScene::Block;
      return CopyScene::Pair{reinterpret_cast<Block*>(now.data),
                             reinterpret_cast<Block*>(before.data),
                             static_cast<int>(grid_bytes<T>(now.size()) / sizeof(Block))};
    };
    return {current.scene.data,
            {pair(current.mean.words, previous.mean.words),
             pair(current.spread.words, previous.spread.words),
             pair(current.candidate.words, previous.candidate.words),
             pair(current.recurring.words, previous.recurring.words),
             pair(current.active_ms, previous.active_ms),
             pair(current.background.y, previous.background.y),
             pair(current.background.cb, previous.background.cb),
             pair(current.background.cr, previous.background.cr)}};
  }

  Viewport viewport;
  bool full_range;
  int shift;
  Size size;  ///< In cells.
  LearnedScene current;
  LearnedScene previous;  ///< From before the last scene change, in case the picture returns to it.
  OwnedGrid<WarmupSamples> warmup;
  OwnedGrid<Votes> votes, last_votes;
};

}  // namespace cutwater::motion
