#pragma once

#include <optional>
#include <string_view>

#include "media/stream_format.hpp"

namespace cutwater::ingest {

inline constexpr std::string_view start_code("\0\0\0\1", 4);

/// A NAL unit of H.264 or H.265. The types are those of table 7-1 in each standard.
struct Nal {
  int type() const;
  bool is_slice() const;
  bool is_first_slice() const;
  bool is_sps() const;
  bool is_pps() const;
  bool is_parameter_set() const;
  /// After a slice, such a unit is the start of the next picture.
  bool starts_access_unit() const;
  /// Tells apart the parameter sets of one type.
  unsigned parameter_set_id() const;

  CodecId codec;
  std::string_view bytes;  ///< Never empty. A slice may be followed by the rest of the picture.
};

/// Walks the NAL units of one picture, without searching for the end of a slice until it must.
class NalReader {
 public:
  /// `length_size` is the size of the length before each unit, or 0 for start codes.
  NalReader(CodecId codec, std::string_view bytes, int length_size = 0)
      : codec_(codec), rest_(bytes), length_size_(length_size) {}

  std::optional<Nal> next();

 private:
  CodecId codec_;
  std::string_view rest_;
  int length_size_;
};

/// The `length_size` of a stream with these headers.
int nal_length_size(const StreamFormat& format);

/// How a picture depends on those before it.
struct PictureRole {
  static PictureRole of(NalReader units);

  bool random_access = false;  ///< An IDR picture, or H.265's CRA or BLA.
  /// Set at a recovery point: decoding may start here, and is right after so many more frames.
  std::optional<int> recovery_frames;
  bool counts_for_recovery = true;  ///< H.264 counts only the frames that others refer to.
  bool has_sps = false;
};

}  // namespace cutwater::ingest
