#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "output/events/event.hpp"
#include "pipeline/result.hpp"

namespace cutwater::output {

struct TrackedObject {
  std::int64_t id = 0;
  Component component;
};

struct FrameObjects {
  Timing timing;
  std::int64_t frame = 0;  ///< Counted from 1.
  bool trusted = false;
  std::vector<TrackedObject> objects;
};

/// One JSON object on one line, without a line end.
std::string to_json(const FrameObjects& objects, TimeField field = TimeField::time);

/// Follows a mask's components from frame to frame by their position, speed and size. One thread
/// at a time may call it.
class ObjectTracker {
 public:
  /// An object keeps its id if it is out of sight, or merged with another, for up to this long.
  static constexpr Duration max_occlusion = std::chrono::seconds(2);

  /// Takes each frame in order.
  FrameObjects update(const Timing& timing, const Components& components);

 private:
  /// In source coordinates, and those per second.
  struct Trajectory {
    std::int64_t id = 0;
    Point centre;
    Point velocity;
    /// The size shrinks slowly, so that an object that slips behind something is still known by it.
    double width = 0, height = 0;
    Duration first_seen{}, last_measured{};

    /// Where it should be at that time.
    Box predict(Duration time) const;
    void measure(const Box& box, Duration time);
    /// Lower is better, and infinite if the box is out of reach.
    double cost_of(const Box& box, Duration time) const;
  };

  /// For each component the index of its track, or -1.
  std::vector<int> match(const std::vector<Component>& components, Duration time) const;
  bool hides_another(const Box& box, const Trajectory& own, const std::vector<int>& matches,
                     Duration time) const;

  std::vector<Trajectory> tracks_;
  std::int64_t last_id_ = 0;
  std::int64_t frames_ = 0;
  Duration last_time_{};
};

}  // namespace cutwater::output
