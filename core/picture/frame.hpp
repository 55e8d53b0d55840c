#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/picture/picture.hpp"

namespace cutwater {

/// When a frame was taken, and how it came to us.
struct Timing {
  Duration time{};               ///< Stream time: from 0, and rising through jumps and reconnects.
  Ratio frame_rate{25, 1};       ///< Nominal frames a second.
  Clock::time_point arrived;     ///< When its last packet came in; latencies count from here.
  WallClock::time_point wall;    ///< The same moment on the wall clock.
  bool after_reconnect = false;  ///< The first frame after an outage.
  bool damaged = false;          ///< The decoder concealed errors; models must not learn it.
};

/// Whether a model trusts its mask. It lies in the same memory as the mask.
struct MaskState {
  std::int32_t trusted = 0;        ///< 0 during warm-up and relearning.
  std::int32_t scene_changed = 0;  ///< 1 on the frame where a scene change is recognised.
  std::int64_t scene_id = 0;       ///< Differs each time that the scene is learned anew.
};

/// What redaction covers besides the mask. It is in source coordinates, so it needs no resizing.
struct ExtraCover {
  /// A coarse plane over `faint_box`, set where something changed too little for the mask.
  OwnedPlane faint;
  Box faint_box;
  /// Places where the learned scene may show a person.
  std::vector<Box> held;
  int people_held = 0;  ///< How many of those a detector has found somebody in.
  /// The `scene_id` for which `held` is complete. Under any other, everything must be covered.
  std::int64_t checked_scene_id = 0;
};

struct ComponentTable;

/// 255 for foreground and 0 for background, at the picture's size.
struct Mask {
  struct ComponentsAt {
    std::shared_ptr<const ComponentTable> table;  ///< In the same memory as the mask.
    Viewport viewport;                            ///< Whose pixels the table's boxes count.
  };

  OwnedPlane plane;
  const MaskState* state = nullptr;
  std::shared_ptr<const void> state_owner;  ///< Keeps `state` alive.
  std::optional<ExtraCover> extra;          ///< If a learned scene is used to hide the foreground.
  std::optional<ComponentsAt> components;
};

/// A connected part of a mask's foreground.
struct Component {
  double area = 0;  ///< A share of the picture.
  Box box;

  bool operator==(const Component&) const = default;
};

struct Components {
  bool trusted = false;         ///< Whether the mask is.
  std::vector<Component> list;  ///< The largest first.
};

struct ZoneMeasure {
  double area = 0;  ///< The share of the zone that is foreground.
  Box box;          ///< Around that foreground; meaningless if there is none.
};

/// What was measured on a frame's mask.
struct Findings {
  bool trusted = false;
  bool scene_changed = false;
  double foreground_ratio = 0;
  int people_held = 0;
  std::vector<ZoneMeasure> zones;  ///< In the order of the camera's zones.
};

/// How a stage's iterative solver fared on one frame.
struct Solve {
  std::string_view stage;  ///< Its name, a string literal.
  int iterations = 0;      ///< Of the plane that took the most, over all time steps.
  bool converged = true;   ///< If not, the picture holds the best that it reached.
};

/// A picture on its way through the stages. A decoder sets `picture` and `timing`.
struct Frame {
  Picture picture;
  Timing timing;
  Box box;  ///< The part of the source that the picture shows.
  /// How far the stages so far can have spread a source pixel's content, in this picture's pixels.
  int spread = 0;
  std::optional<Mask> mask;
  std::optional<Picture> empty_scene;  ///< The learned background, if a later stage needs it.
  std::optional<Findings> findings;
  std::optional<Components> components;
  std::vector<Solve> solves;

  Viewport viewport() const { return {picture.size(), box}; }
};

/// Why a frame was given up; the `reason` label of the dropped-frames metric.
enum class DropReason { overload, damaged, rate, error, shutdown };

}  // namespace cutwater
