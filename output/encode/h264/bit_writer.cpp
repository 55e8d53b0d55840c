#include "output/encode/h264/bit_writer.hpp"

#include <string_view>
#include <utility>

#include "core/base/portable.hpp"

namespace cutwater::h264 {

void BitWriter::put(std::uint32_t value, int length) {
  for (int bit = length - 1; bit >= 0; --bit, ++size_) {
    if (size_ % 8 == 0) bytes_ += '\0';
    bytes_.back() |= (value >> bit & 1) << (7 - size_ % 8);
  }
}

void BitWriter::merge(const char* bytes, int size) {
  const std::string start = std::exchange(bytes_, std::string(bytes, divide_up(size, 8)));
  for (std::size_t i = 0; i < start.size(); ++i) bytes_[i] |= start[i];
  size_ = size;
}

std::string BitWriter::finish(int nal_unit_type) {
  using namespace std::string_view_literals;
  constexpr int is_reference = 3 << 5;
  put_flag(true);
  std::string unit("\0\0\0\1"sv);
  unit.reserve(bytes_.size() + 64);
  unit += static_cast<char>(is_reference | nal_unit_type);

  // Nothing in the payload may look like a start code.
  std::string_view rest = bytes_;
  for (std::size_t zeros = 0; (zeros = rest.find("\0\0"sv, zeros)) != std::string_view::npos;) {
    zeros += 2;
    if (static_cast<std::uint8_t>(rest[zeros]) > 3) continue;
    unit.append(rest.substr(0, zeros)) += '\3';
    rest.remove_prefix(std::exchange(zeros, 0));
  }
  unit += rest;
  return unit;
}

}  // namespace cutwater::h264
