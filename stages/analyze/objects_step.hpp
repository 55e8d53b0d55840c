#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "stages/analyze/labelling.hpp"
#include "stages/analyze/objects.hpp"
#include "stages/step.hpp"

namespace cutwater {

template <class Context>
class ObjectsStep final : public BasicStep<Context> {
 public:
  explicit ObjectsStep(const Objects& settings) : min_area_(settings.min_area) {}

  void run(Frame& frame, Context& context) override {
    using namespace labelling;
    Mask& mask = frame.mask.value();
    const Size words = tiles(mask.plane.size(), word_bits);
    const Size strips = tiles(words, 1, strip_rows);
    const Forest forest{
        {context.template scratch<Word>(words.area()), words.width, words.width, words.height},
        context.template scratch<ForestNode>(words.area() * nodes_per_word)};
    auto* ranking = context.template scratch<Word>(ComponentTable::capacity);
    const auto table = std::static_pointer_cast<ComponentTable>(
        context.new_plane({sizeof(ComponentTable), 1}).owner);
    ComponentTable* found = table.get();
    const int least_pixels = std::max(1.0, std::ceil(min_area_ * mask.plane.size().area()));

    context.for_each({ComponentTable::capacity, 1}, ClearRanking{ranking});
    context.for_each(words, FindRuns{forest, mask.plane});
    context.for_each(words, JoinRuns{forest});
    context.for_each(strips, SumAreas{forest});
    context.for_each(words, RankRoots{forest, ranking, least_pixels});
    context.for_each({ComponentTable::capacity, 1}, FillTable{forest, ranking, mask.state, found});
    context.for_each(strips, GrowBoxes{forest, found});

    const Viewport viewport = frame.viewport();
    mask.components = {table, viewport};
    context.template read_back<ComponentTable>(
        found, 1, [viewport](std::span<const ComponentTable> host, Frame& done) {
          done.components = in_source_coordinates(host.front(), viewport);
        });
  }

 private:
  static Components in_source_coordinates(const ComponentTable& table, const Viewport& viewport) {
    Components components{.trusted = table.state.trusted != 0};
    for (const auto& [pixels, box] : table.rows) {
      if (pixels == 0) break;
      components.list.push_back({static_cast<double>(pixels) / viewport.size.area(),
                                 viewport.to_source(box.left, box.top, box.right, box.bottom)});
    }
    return components;
  }

  double min_area_;
};

}  // namespace cutwater
