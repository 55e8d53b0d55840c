#pragma once

#include <string>

#include "output/encode/h264/bit_writer.hpp"
#include "output/encode/h264/encoder.hpp"

/// Parameter sets and slice headers (7.3.2 and 7.3.3).
namespace cutwater::h264 {

/// What stays the same throughout a sequence.
struct SequenceFormat {
  Size size;  ///< Even.
  ColorTags color;
  Ratio sample_aspect;

  static SequenceFormat of(const Picture& picture);
  Size macroblocks() const { return {divide_up(size.width, 16), divide_up(size.height, 16)}; }
  bool operator==(const SequenceFormat&) const = default;
};

/// The SPS and PPS in Annex B form. Throws Error if no level holds the size.
std::string parameter_sets(const SequenceFormat& format, const Settings& settings);

/// The most that the stream's level allows any one picture (MinCR, in A.3.1).
int max_picture_bits(const SequenceFormat& format, const Settings& settings);

struct SliceHeader {
  bool keyframe = false;
  int since_keyframe = 0;  ///< In pictures.
  int keyframe_id = 0;     ///< It must differ between neighbouring keyframes.
  int qp = 0;

  int nal_unit_type() const { return keyframe ? 5 : 1; }
  BitWriter bits() const;
};

}  // namespace cutwater::h264
