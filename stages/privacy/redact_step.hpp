#pragma once

#include <utility>

#include "stages/common/polygon_plane.hpp"
#include "stages/privacy/coarse.hpp"
#include "stages/privacy/extra_cover.hpp"
#include "stages/privacy/mask_trust.hpp"
#include "stages/privacy/redact.hpp"
#include "stages/step.hpp"

namespace cutwater {

/// The region to redact. Each part may be left out.
struct HiddenRegion {
  Plane polygons;
  InsideBits foreground, held;
  MaskUntrusted untrusted;

  CUTWATER_PORTABLE std::uint32_t operator()(int x, int y) const {
    const std::uint32_t fixed = polygons.data == nullptr ? 0 : Inside{polygons}(x, y);
    return fixed | foreground(x, y) | held(x, y) | (untrusted() ? whole_run : 0);
  }
};

/// Paints with another picture's pixels.
struct FromPicture {
  Plane planes[3];

  template <int N>
  CUTWATER_PORTABLE Words<N> operator()(int plane, int x, int y, Words<N> /*samples*/) const {
    return load_words<N>(planes[plane], x, y);
  }
};

struct ClearInside {
  Plane from, to, polygons;

  CUTWATER_PORTABLE void operator()(int column, int y) const {
    auto mask = load_words<paint_run>(from, column * paint_run, y);
    const auto inside = load_words<paint_run>(polygons, column * paint_run, y);
    for (int k = 0; k < paint_run / 4; ++k) mask.at[k] &= ~inside.at[k];
    store(to, column * paint_run, y, mask);
  }
};

template <class Context>
class RedactStep final : public BasicStep<Context> {
 public:
  explicit RedactStep(const Redact& redact)
      : redact_(redact),
        polygons_(redact.polygons),
        hidden_later_(redact.hidden_later),
        cover_(redact.grow, redact.hold),
        held_(redact.grow) {}

  bool take_state_from(BasicStep<Context>& old, bool /*same_scene*/) override {
    const auto* redact = dynamic_cast<const RedactStep*>(&old);
    if (redact == nullptr || !redact->redact_.foreground || !redact_.foreground) return false;
    cover_.take_state_from(redact->cover_);
    return true;
  }

  void run(Frame& frame, Context& context) override {
    HiddenRegion hidden{.polygons = polygons_.at(frame.viewport(), frame.spread, context)};
    if (frame.mask && hidden.polygons.data != nullptr)
      clear_mask(*frame.mask, hidden.polygons, context);
    if (redact_.foreground) {
      hidden.foreground = {cover_.update(mask_with_faint(frame, context), frame, context)};
      hidden.held = held_.update(frame, context);
      hidden.untrusted = MaskUntrusted::about(frame);
      hidden.untrusted.certain |= cover_.incomplete_at(frame.timing.time);
      if (frame.mask->extra)
        hidden.untrusted.checked_scene_id = frame.mask->extra->checked_scene_id;
    }

    if (redact_.style == Redact::Style::pixelate) {
      hide(frame, hidden, Mosaic{block_means(frame, hidden_later_, context)}, context);
    } else if (redact_.style == Redact::Style::blur) {
      hide(frame, hidden, SplineBlur{block_means(frame, hidden_later_, context)}, context);
    } else {
      if (redact_.paints_empty_scene() && frame.empty_scene) {
        // What is left is filled: the scene may show people there, or be unchecked as yet.
        const Picture& scene = *frame.empty_scene;
        frame.picture = repainted(context, frame.picture, std::exchange(hidden.foreground, {}),
                                  FromPicture{{scene.y, scene.cb, scene.cr}});
      }
      hide(frame, hidden, Solid{ColorSpace(frame.picture).yuv(redact_.color)}, context);
    }
  }

 private:
  static void clear_mask(Mask& mask, Plane polygons, Context& context) {
    const OwnedPlane cleared = context.new_plane(mask.plane.size());
    context.for_each(tiles(cleared.size(), paint_run), ClearInside{mask.plane, cleared, polygons});
    mask.plane = cleared;
  }

  /// The empty scene shows what is in the polygons too, so they are hidden in it as well.
  template <class Paint>
  void hide(Frame& frame, const HiddenRegion& hidden, const Paint& paint, Context& context) const {
    frame.picture = repainted(context, frame.picture, hidden, paint);
    if (frame.empty_scene && redact_.passes_on_empty_scene) {
      frame.empty_scene =
          repainted(context, *frame.empty_scene, HiddenRegion{hidden.polygons}, paint);
    } else {
      frame.empty_scene.reset();
    }
  }

  Redact redact_;
  PolygonPlane polygons_, hidden_later_;
  Cover cover_;
  HeldRegion held_;
};

}  // namespace cutwater
