#include "ingest/decode/nal.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace cutwater::ingest {
namespace {

constexpr unsigned recovery_point_sei = 6;

/// Reads the bits after a NAL unit's header, less the escape bytes. Past the end it gives zeros.
class RbspReader {
 public:
  explicit RbspReader(const Nal& nal)
      : rest_(nal.bytes.substr(nal.codec == CodecId::hevc && nal.bytes.size() > 1 ? 2 : 1)) {}

  std::size_t bytes_left() const { return rest_.size(); }

  unsigned bits(int count) {
    unsigned value = 0;
    for (; count > 0; --count) {
      if (bits_left_ == 0) load_byte();
      value = value << 1 | (byte_ >> --bits_left_ & 1);
    }
    return value;
  }

  /// An unsigned Exp-Golomb code, of at most 17 bits of value.
  unsigned golomb() {
    int zeros = 0;
    while (zeros < 16 && bits(1) == 0) ++zeros;
    return (1U << zeros) - 1 + bits(zeros);
  }

  /// The type or the size of an SEI message.
  unsigned sei_number() {
    unsigned sum = 0;
    for (unsigned part = 0xff; part == 0xff; sum += part) part = bits(8);
    return sum;
  }

 private:
  void load_byte() {
    if (zeros_ >= 2 && rest_.starts_with('\3')) {
      rest_.remove_prefix(1);
      zeros_ = 0;
    }
    byte_ = rest_.empty() ? 0 : rest_.front();
    if (!rest_.empty()) rest_.remove_prefix(1);
    zeros_ = byte_ == 0 ? zeros_ + 1 : 0;
    bits_left_ = 8;
  }

  std::string_view rest_;
  std::uint8_t byte_ = 0;
  int bits_left_ = 0;
  int zeros_ = 0;
};

std::size_t find_start_code(std::string_view bytes) {
  const void* found = bytes.empty() ? nullptr : memmem(bytes.data(), bytes.size(), "\0\0\1", 3);
  return found ? static_cast<const char*>(found) - bytes.data() : bytes.size();
}

bool is_sei(const Nal& nal) { return nal.type() == (nal.codec == CodecId::h264 ? 6 : 39); }

std::optional<int> recovery_frames_in(const Nal& sei) {
  for (RbspReader reader(sei); reader.bytes_left() > 2;) {
    const unsigned type = reader.sei_number();
    const std::size_t size = reader.sei_number();
    if (type == recovery_point_sei) {
      const int count = static_cast<int>(reader.golomb());
      if (sei.codec == CodecId::h264) return count;
      return count % 2 == 1 ? (count + 1) / 2 : 0;  // H.265's is signed.
    }
    reader.bits(8 * static_cast<int>(std::min(size, reader.bytes_left())));
  }
  return std::nullopt;
}

/// For H.264 only: H.265's slice type cannot be read without the parameter sets.
bool is_intra_slice(const Nal& slice) {
  RbspReader reader(slice);
  reader.golomb();  // The first macroblock.
  return reader.golomb() % 5 == 2;
}

}  // namespace

int Nal::type() const { return codec == CodecId::h264 ? bytes[0] & 0x1f : bytes[0] >> 1 & 0x3f; }

bool Nal::is_slice() const {
  return codec == CodecId::h264 ? type() == 1 || type() == 2 || type() == 5 : type() < 32;
}

// In H.264 the first bit is set if the first macroblock is 0. In H.265 it is a flag for this.
bool Nal::is_first_slice() const { return is_slice() && RbspReader(*this).bits(1) == 1; }

bool Nal::is_sps() const { return type() == (codec == CodecId::h264 ? 7 : 33); }

bool Nal::is_pps() const { return type() == (codec == CodecId::h264 ? 8 : 34); }

bool Nal::is_parameter_set() const {
  return is_sps() || is_pps() || (codec == CodecId::hevc && type() == 32);
}

bool Nal::starts_access_unit() const {
  const bool delimiter = type() == (codec == CodecId::h264 ? 9 : 35);
  return delimiter || is_parameter_set() || is_sei(*this) || is_first_slice();
}

unsigned Nal::parameter_set_id() const {
  RbspReader reader(*this);
  if (is_pps()) return reader.golomb() % 256;
  if (codec == CodecId::hevc) return 0;  // Cameras have only one VPS and one SPS.
  reader.bits(24);                       // The profile and the level.
  return reader.golomb() % 32;
}

std::optional<Nal> NalReader::next() {
  while (!rest_.empty()) {
    std::size_t size = 0;
    if (length_size_ > 0) {
      for (int i = 0; i < length_size_ && !rest_.empty(); ++i, rest_.remove_prefix(1)) {
        size = size << 8 | static_cast<std::uint8_t>(rest_.front());
      }
    } else {
      rest_.remove_prefix(std::min(find_start_code(rest_) + 3, rest_.size()));
      size = find_start_code(rest_.substr(0, 4));  // An empty unit is no slice.
      if (size > 1 && Nal{codec_, rest_}.is_slice()) return Nal{codec_, rest_};
      size = find_start_code(rest_);
    }
    std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
    if (!bytes.empty()) return Nal{codec_, bytes};
  }
  return std::nullopt;
}

// Such headers are the `avcC` or `hvcC` record of ISO 14496-15.
int nal_length_size(const StreamFormat& format) {
  const std::size_t at = format.codec == CodecId::h264 ? 4 : 21;
  if (!format.headers.starts_with('\1') || format.headers.size() <= at) return 0;
  return (format.headers[at] & 3) + 1;
}

PictureRole PictureRole::of(NalReader units) {
  PictureRole role;
  bool intra = false;
  while (const std::optional<Nal> nal = units.next()) {
    role.has_sps = role.has_sps || nal->is_sps();
    if (is_sei(*nal) && !role.recovery_frames) role.recovery_frames = recovery_frames_in(*nal);
    if (!nal->is_slice()) continue;
    const bool h264 = nal->codec == CodecId::h264;
    role.random_access = h264 ? nal->type() == 5 : nal->type() >= 16 && nal->type() <= 21;
    role.counts_for_recovery = !h264 || (nal->bytes[0] & 0x60) != 0;
    intra = h264 && !role.random_access && is_intra_slice(*nal);
    if (!intra) break;
  }
  // Some cameras send plain intra pictures as their keyframes, with no word of recovery.
  if (intra && !role.recovery_frames) role.recovery_frames = 0;
  return role;
}

}  // namespace cutwater::ingest
