#include "ingest/decode/damage_tracker.hpp"

#include <algorithm>
#include <utility>

#include "ingest/decode/nal.hpp"

namespace cutwater::ingest {
namespace {

PictureRole role_of(const Packet& packet) {
  const StreamFormat& format = *packet.format;
  if (format.codec != CodecId::h264 && format.codec != CodecId::hevc) {
    return {.random_access = packet.keyframe};
  }
  return PictureRole::of({format.codec, packet.payload.bytes(), nal_length_size(format)});
}

}  // namespace

DamageTracker::Position DamageTracker::add(const Packet& packet) {
  const std::int64_t index = count_++;
  const PictureRole role = role_of(packet);
  if (packet.corrupt) note_damage(index);

  if (refresh_ && refresh_->frames_left && role.counts_for_recovery) --*refresh_->frames_left;
  if (refresh_ && (refresh_->frames_left ? *refresh_->frames_left == 0 : packet.keyframe)) {
    complete_refresh(packet.pts);
  }
  if (role.random_access || role.recovery_frames == 0) {
    refresh_ = {index};
    complete_refresh(packet.pts);
  } else if (!refresh_ && (role.recovery_frames || packet.keyframe)) {
    refresh_ = {index, role.recovery_frames};
  }

  const bool leading = packet.pts != no_time && packet.pts < refreshed_at_;
  if (!leading && packet.pts != refreshed_at_) refreshed_at_ = no_time;
  return {index, leading ? earlier_refreshed_from_ : refreshed_from_};
}

void DamageTracker::complete_refresh(Duration pts) {
  earlier_refreshed_from_ = std::exchange(refreshed_from_, refresh_->start);
  refreshed_at_ = pts;
  refresh_.reset();
}

void DamageTracker::note_damage(std::int64_t index) {
  last_damage_ = std::max(last_damage_.value_or(index), index);
  if (refresh_ && refresh_->start <= index) refresh_.reset();
}

void DamageTracker::note_keyframe(std::int64_t index) {
  if (last_damage_ < index) last_damage_.reset();
}

}  // namespace cutwater::ingest
