#pragma once

#include <cstdint>
#include <optional>

#include "media/packet.hpp"

namespace cutwater::ingest {

/// Knows which frames may depend on a damaged one. Damage ends with the next refresh: a keyframe,
/// or the cycle over which an intra-refresh camera repaints its picture.
class DamageTracker {
 public:
  /// A packet's place in decoding order.
  struct Position {
    std::int64_t index = 0;
    std::int64_t depends_from = -1;  ///< The earliest packet that its picture may depend on.
  };

  /// Takes each packet before it is decoded.
  Position add(const Packet& packet);
  /// The packet at `index` could not be decoded whole. -1 stands for all before the first.
  void note_damage(std::int64_t index);
  /// The decoder has found a keyframe there, though the container may not have marked it.
  void note_keyframe(std::int64_t index);

  bool is_affected(const Position& position) const {
    return last_damage_ && *last_damage_ >= position.depends_from;
  }

 private:
  struct Refresh {
    std::int64_t start = -1;
    std::optional<int> frames_left;  ///< If unknown, it lasts until the next refresh starts.
  };

  void complete_refresh(Duration pts);

  std::int64_t count_ = 0;
  std::optional<std::int64_t> last_damage_;
  std::optional<Refresh> refresh_;  ///< The one that is under way.
  std::int64_t refreshed_from_ = -1;
  Duration refreshed_at_ = no_time;
  std::int64_t earlier_refreshed_from_ = -1;  ///< For B-frames shown before `refreshed_at_`.
};

}  // namespace cutwater::ingest
