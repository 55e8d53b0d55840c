#pragma once

#include <cstdint>
#include <string>

namespace cutwater::h264 {

/// The payload of a NAL unit, as it grows.
class BitWriter {
 public:
  /// Appends the lowest `length` bits, up to 32.
  void put(std::uint32_t value, int length);
  void put_flag(bool flag) { put(flag, 1); }
  int size() const { return size_; }

  /// Takes over the first `size` bits of a payload that has zeros where this one has its bits.
  void merge(const char* bytes, int size);

  /// Ends the payload, and returns it in Annex B form.
  std::string finish(int nal_unit_type);

 private:
  std::string bytes_;
  int size_ = 0;
};

}  // namespace cutwater::h264
