#include "output/record/parameter_sets.hpp"

namespace cutwater::output {
namespace {

/// Takes so many bytes, or what is left, from the front.
std::string_view take(std::string_view& bytes, std::size_t count) {
  const std::string_view front = bytes.substr(0, count);
  bytes.remove_prefix(front.size());
  return front;
}

std::size_t take_number(std::string_view& bytes, std::size_t count) {
  std::size_t number = 0;
  for (const unsigned char byte : take(bytes, count)) number = number << 8 | byte;
  return number;
}

}  // namespace

std::string parameter_sets_in(std::string_view record, CodecId codec) {
  if (codec != CodecId::h264 && codec != CodecId::hevc) return {};
  take(record, codec == CodecId::h264 ? 4 : 21);
  const std::size_t length_size = (take_number(record, 1) & 3) + 1;
  std::string sets;
  const auto copy_units = [&](std::size_t count) {
    for (; count > 0 && !record.empty(); --count) {
      const std::string_view unit = take(record, take_number(record, 2));
      for (std::size_t byte = length_size; byte-- > 0;)
        sets += static_cast<char>(unit.size() >> 8 * byte);
      sets += unit;
    }
  };
  if (codec == CodecId::h264) {
    copy_units(take_number(record, 1) & 31);
    copy_units(take_number(record, 1));
    return sets;
  }
  for (std::size_t types = take_number(record, 1); types > 0; --types) {
    take(record, 1);
    copy_units(take_number(record, 2));
  }
  return sets;
}

}  // namespace cutwater::output
