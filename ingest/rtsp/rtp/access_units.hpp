#pragma once

#include <map>
#include <string>
#include <utility>

#include "ingest/decode/nal.hpp"
#include "ingest/rtsp/rtp/depacketizer.hpp"

namespace cutwater::ingest {

/// Learns how to recognise the last packet of a camera's picture, so that the picture need not wait
/// for the next one. RTP's marker bit should say so, but some cameras set it on every slice or
/// never. With those, a constant number of slices serves instead.
class PictureEndDetector {
 public:
  /// Whether a picture of so many slices so far is complete.
  bool is_complete(int slices, bool marked) const;
  bool trusts_markers() const { return !marks_early_; }

  /// A picture has turned out to have this many slices.
  void note_picture(int slices, bool marked, bool keyframe);
  /// A slice has followed one that was marked.
  void note_early_marker() { marks_early_ = true; }
  /// A slice has come after its picture was handed over.
  void note_late_slice() { marks_early_ = slices_vary_ = true; }

 private:
  int pictures_ = 0;
  int slices_ = 0;
  bool saw_keyframe_ = false;  ///< Some cameras split only their keyframes into slices.
  bool marks_ends_ = false;
  bool marks_early_ = false;
  bool slices_vary_ = false;
};

/// Joins the NAL units of an H.264 or H.265 track into pictures, in Annex B form. The units
/// themselves say where a picture starts, because cameras' timestamps and markers are unreliable.
class AccessUnitAssembler {
 public:
  AccessUnitAssembler(CodecId codec, PacketHandler handler)
      : codec_(codec), handler_(std::move(handler)) {}

  /// Takes a parameter set from the session description. One in the stream replaces it.
  void add_parameter_set(std::string_view bytes);
  /// Takes a whole unit, which may have more units glued to it with start codes.
  void add(std::string_view bytes, const RtpPacket& from);
  /// Something was lost before the next unit.
  void note_gap() { gap_ = true; }
  /// An RTP packet has ended at the end of a unit.
  void end_packet(const RtpPacket& packet);

  Clock::time_point deadline() const;
  /// Hands over the picture so far.
  void finish();

 private:
  struct Unit {
    std::string bytes;
    int slices = 0;
    Duration time{};
    Clock::time_point arrived;
    bool marked = false;
    bool corrupt = false;    ///< A part of it is missing.
    bool after_gap = false;  ///< Whole pictures before it may be missing.
    bool keyframe = false;   ///< Set once it is finished.
  };

  void remember(const Nal& parameter_set);
  void add_slice(const Nal& slice, const RtpPacket& from);
  bool is_entry_point(const PictureRole& role);
  bool lost_a_picture();
  void update_format(bool keyframe);

  const CodecId codec_;
  const PacketHandler handler_;
  std::string incoming_;
  Unit unit_;
  Unit previous_;  ///< Without its bytes.
  bool gap_ = false;
  PictureEndDetector end_detector_;

  std::map<std::pair<int, unsigned>, std::string> parameter_sets_;  ///< By type and id.
  bool has_sps_ = false;
  bool has_pps_ = false;
  bool format_outdated_ = false;
  std::shared_ptr<const StreamFormat> format_;

  int true_keyframes_ = 0;        ///< Counted up to two.
  bool previous_had_sps_ = true;  ///< So that the first picture does not count as a repeat.
  Duration previous_step_{};
  bool reorders_ = false;
  int harmless_gaps_ = 0;  ///< In a row.
};

}  // namespace cutwater::ingest
