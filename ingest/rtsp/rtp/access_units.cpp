#include "ingest/rtsp/rtp/access_units.hpp"

#include <algorithm>

namespace cutwater::ingest {
namespace {

/// How long a marked picture waits for more slices, until the markers are known to be right.
constexpr Duration marker_probation = std::chrono::milliseconds(100);
constexpr int pictures_to_learn_from = 3;
constexpr int suspected_gaps = 2;
constexpr std::size_t largest_parameter_set = 4 << 10;

}  // namespace

bool PictureEndDetector::is_complete(int slices, bool marked) const {
  if (!saw_keyframe_) return false;
  if (marks_ends_ && !marks_early_) return marked;
  return !slices_vary_ && pictures_ >= pictures_to_learn_from && slices == slices_;
}

void PictureEndDetector::note_picture(int slices, bool marked, bool keyframe) {
  slices_vary_ = slices_vary_ || (pictures_ > 0 && slices != slices_);
  slices_ = slices;
  pictures_ = std::min(pictures_ + 1, pictures_to_learn_from);
  saw_keyframe_ = saw_keyframe_ || keyframe;
  marks_ends_ = marks_ends_ || marked;
}

void AccessUnitAssembler::add_parameter_set(std::string_view bytes) {
  const std::string annex_b = std::string(start_code).append(bytes);
  for (NalReader units(codec_, annex_b); const std::optional<Nal> nal = units.next();) {
    if (nal->is_parameter_set()) remember(*nal);
  }
}

void AccessUnitAssembler::remember(const Nal& parameter_set) {
  if (parameter_set.bytes.size() > largest_parameter_set) return;
  std::string& kept = parameter_sets_[{parameter_set.type(), parameter_set.parameter_set_id()}];
  // Some encoders change their PPS from picture to picture, which needs no new decoder.
  if (kept.empty() || (parameter_set.is_sps() && kept != parameter_set.bytes)) {
    format_outdated_ = true;
  }
  kept = parameter_set.bytes;
  has_sps_ = has_sps_ || parameter_set.is_sps();
  has_pps_ = has_pps_ || parameter_set.is_pps();
}

void AccessUnitAssembler::add(std::string_view bytes, const RtpPacket& from) {
  const bool has_start_code =
      bytes.starts_with(start_code) || bytes.starts_with(start_code.substr(1));
  incoming_.assign(has_start_code ? "" : start_code).append(bytes);
  NalReader units(codec_, incoming_);
  std::optional<Nal> nal = units.next();
  if (!nal) return;

  unit_.arrived = from.arrived;
  if (unit_.slices > 0) {
    if (gap_ && !(unit_.marked && end_detector_.trusts_markers())) unit_.corrupt = true;
    if (nal->starts_access_unit() || (gap_ && from.time != unit_.time)) finish();
  }
  // Filler and the like, after a picture that has been handed over.
  if (unit_.bytes.empty() && !nal->starts_access_unit() && !nal->is_slice()) return;

  for (; nal && !nal->is_slice(); nal = units.next()) {
    if (nal->is_parameter_set()) remember(*nal);
  }
  if (nal) add_slice(*nal, from);
  unit_.after_gap = std::exchange(gap_, false) || unit_.after_gap;
  if (unit_.bytes.size() + incoming_.size() <= largest_frame) {
    unit_.bytes += incoming_;
  } else if (unit_.slices > 0) {
    unit_.corrupt = true;
  } else {
    unit_.bytes = incoming_;
  }
  unit_.arrived = from.arrived;
}

void AccessUnitAssembler::add_slice(const Nal& slice, const RtpPacket& from) {
  if (unit_.slices++ > 0) {
    if (std::exchange(unit_.marked, false) && !gap_) end_detector_.note_early_marker();
    unit_.corrupt = unit_.corrupt || gap_;
    return;
  }
  unit_.time = from.time;
  unit_.corrupt = !slice.is_first_slice();
  if (gap_ || previous_.slices == 0) return;
  // Only now is it certain whether the picture before was complete.
  if (unit_.corrupt) {
    end_detector_.note_late_slice();
  } else if (!previous_.corrupt) {
    end_detector_.note_picture(previous_.slices, previous_.marked, previous_.keyframe);
  }
}

void AccessUnitAssembler::end_packet(const RtpPacket& packet) {
  if (unit_.slices == 0 || gap_) return;
  unit_.marked = unit_.marked || packet.marker;
  if (end_detector_.is_complete(unit_.slices, unit_.marked)) finish();
}

Clock::time_point AccessUnitAssembler::deadline() const {
  const bool on_probation = unit_.marked && end_detector_.trusts_markers();
  return on_probation ? unit_.arrived + marker_probation : Clock::time_point::max();
}

void AccessUnitAssembler::finish() {
  const PictureRole role = PictureRole::of({codec_, unit_.bytes});
  unit_.keyframe = is_entry_point(role) && has_sps_ && has_pps_;
  const bool after_loss = lost_a_picture();
  update_format(unit_.keyframe);
  Packet packet{.format = format_,
                .payload = Payload(std::move(unit_.bytes)),
                .pts = unit_.time,
                .keyframe = unit_.keyframe,
                .corrupt = unit_.corrupt || (after_loss && !role.random_access),
                .arrived = unit_.arrived};
  packet.follows_loss = after_loss && !packet.corrupt && !previous_.corrupt;
  previous_ = std::exchange(unit_, {});
  handler_(std::move(packet));
}

bool AccessUnitAssembler::is_entry_point(const PictureRole& role) {
  const bool repeats_sps = role.has_sps && !previous_had_sps_;
  previous_had_sps_ = role.has_sps;
  if (role.random_access || role.recovery_frames) {
    true_keyframes_ = std::min(true_keyframes_ + 1, 2);
    return true;
  }
  // H.265 encoders that refresh gradually may mark each cycle only by repeating their headers.
  return codec_ == CodecId::hevc && repeats_sps && true_keyframes_ < 2;
}

/// Some cameras skip sequence numbers between pictures all the time. If gap after gap leaves no
/// hole in the timestamps, only those that do leave one count from then on.
bool AccessUnitAssembler::lost_a_picture() {
  const Duration step = previous_.slices > 0 ? unit_.time - previous_.time : Duration{};
  const Duration usual = std::exchange(previous_step_, step);
  reorders_ = reorders_ || step < Duration{};
  if (!unit_.after_gap) return false;
  const bool harmless =
      !reorders_ && !unit_.corrupt && step > Duration{} && step < usual + usual / 2;
  harmless_gaps_ = harmless ? std::min(harmless_gaps_, suspected_gaps) + 1 : 0;
  return harmless_gaps_ <= suspected_gaps;
}

void AccessUnitAssembler::update_format(bool keyframe) {
  if (format_ && !(keyframe && format_outdated_)) return;
  StreamFormat format{.codec = codec_};
  for (const auto& [key, bytes] : parameter_sets_) format.headers.append(start_code).append(bytes);
  format_ = std::make_shared<const StreamFormat>(std::move(format));
  format_outdated_ = false;
}

}  // namespace cutwater::ingest
