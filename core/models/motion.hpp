#pragma once

#include "core/models/model.hpp"
#include "core/stages/graphcut.hpp"

namespace cutwater {

struct MotionCosts {
  Plane luma, background;
  bool warm;
  GraphWriter writer;

  CUTWATER_PORTABLE void operator()(int run, int y) const {
    const PairedRun now(luma, run * run_length, y);
    const PairedRun then(background, run * run_length, y);
    writer.write_run(run * run_length, y, [&](int i) {
      return PixelCosts{warm ? smaller(2 * magnitude(now[i] - then[i]) - 40, 60) : -40,
                        magnitude(now.step_right(i)), magnitude(now.step_down(i))};
    });
  }
};

/// Moves each sample towards the picture's by at most `reach`, which tracks its median.
struct FollowMedian {
  Plane picture, background;
  int reach;

  CUTWATER_PORTABLE void operator()(int x, int y) const {
    background.at(x, y) += clamp(picture.at(x, y) - background.at(x, y), -reach, reach);
  }
};

struct SetMaskState {
  MaskState* state;
  MaskState value;

  CUTWATER_PORTABLE void operator()(int /*x*/, int /*y*/) const { *state = value; }
};

/// What differs from a fixed camera's learned background is foreground.
template <class Context>
class MotionModel final : public MaskModel<Context> {
 public:
  explicit MotionModel(const Graphcut& settings) : keep_empty_scene_(settings.keep_empty_scene) {}

  void segment(Segmentation<Context>& job, Frame& frame) override {
    Context& context = job.context;
    const Picture& picture = job.picture;
    const bool fresh = background_.size() != picture.size();
    if (fresh) {
      background_.y = context.template new_state<std::uint8_t>(picture.size());
      background_.cb = context.template new_state<std::uint8_t>(picture.cb.size());
      background_.cr = context.template new_state<std::uint8_t>(picture.cr.size());
    }
    if (fresh || frame.timing.after_reconnect) start_ = frame.timing.time;
    const bool warm = frame.timing.time - start_ >= std::chrono::milliseconds(1500);

    auto* state = context.template scratch<MaskState>();
    context.for_each({1, 1}, SetMaskState{state, {.trusted = warm}});
    frame.mask->state = state;
    job.cut(MotionCosts{picture.y, background_.y, warm, job.writer});

    const auto follow = [&](const Picture& from, const Picture& to, int reach) {
      context.for_each(to.y.size(), FollowMedian{from.y, to.y, reach});
      context.for_each(to.cb.size(), FollowMedian{from.cb, to.cb, reach});
      context.for_each(to.cr.size(), FollowMedian{from.cr, to.cr, reach});
    };
    if (!frame.timing.damaged) follow(picture, background_, fresh ? 255 : warm ? 1 : 4);
    if (keep_empty_scene_) {
      frame.empty_scene = context.new_picture(picture, picture.size());
      follow(background_, *frame.empty_scene, 255);
    }
  }

 private:
  bool keep_empty_scene_;
  Picture background_;
  Duration start_{};
};

}  // namespace cutwater
