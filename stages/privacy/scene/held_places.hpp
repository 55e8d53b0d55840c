#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/time.hpp"
#include "stages/privacy/people/detector.hpp"
#include "stages/privacy/scene/thumbnail.hpp"

namespace cutwater {

/// Where the detector may be blind, a cover is kept until no look has found anyone for this long.
inline constexpr Duration unconfirmed_for = std::chrono::minutes(5);

/// A place where the learned scene may show a person, so that the mask would not cover them.
struct HeldPlace {
  enum class Reason : std::uint8_t {
    was_absorbed,  ///< It was absorbed, and not cleared yet, when the scene was saved.
    likely_person,
    certain_person,
  };

  Box box;  ///< In source coordinates.
  Reason reason;

  bool operator==(const HeldPlace&) const = default;
};

/// What a look has found, in source coordinates.
struct Detections {
  std::vector<Detection> in_scene, in_frame;
  bool searched = false;  ///< False if there is no detector.
};

/// Holds the places in which the detector has found someone, until they have left.
///
/// One look that finds nobody proves little, since the detector can miss someone whom it found
/// before. So a place is released only when its content has changed as well.
class HeldPlaces {
 public:
  std::vector<HeldPlace> list() const;

  /// Starts from the places of a saved scene, of whose content nothing is known.
  void restore(std::span<const HeldPlace> places);

  /// Applies the first look at a scene that has been learned anew.
  void after_relearn(const Thumbnail& now, const Detections& detections, Duration time);
  /// Applies a later look at the same scene.
  void after_look(const Thumbnail& now, const Detections& detections, Duration time);
  /// Whether a look that finds nobody would release a place.
  bool any_seems_vacant(const Thumbnail& now) const;

 private:
  struct Entry {
    HeldPlace place;
    std::optional<Thumbnail::Patch> occupied;  ///< How it looks with the person in it.
    double changed_below = 0;  ///< The likeness to `occupied` under which they have gone.
    Duration last_seen{};
    int empty_looks = 0;  ///< In a row, since the place seemed to have been left.

    double likeness_now(const Thumbnail& now) const;
    bool has_changed(const Thumbnail& now) const;
    void start_watching(const Thumbnail& now, Duration time);
  };

  void hold_people(const Thumbnail& now, const Detections& detections, Duration time);
  void hold_person(const Thumbnail& now, const Box& person, const Entry& entry);
  void add(const Entry& entry);

  std::vector<Entry> entries_;
};

}  // namespace cutwater
