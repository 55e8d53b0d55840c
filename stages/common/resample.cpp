#include "stages/common/resample.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "stages/common/host_plane.hpp"

namespace cutwater {
namespace {

Taps make_taps(int first, int last, int first_weight, int last_weight) {
  return {static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(last),
          static_cast<std::uint16_t>(first_weight), static_cast<std::uint16_t>(last_weight)};
}

/// In units of which a source sample is `to` long, and a target sample `from`.
Taps area_taps(int index, int from, int to) {
  const int begin = index * from;
  const int end = begin + from;
  const int first = begin / to;
  const int last = (end - 1) / to;
  return make_taps(first, last, (first + 1) * to - begin, last > first ? end - last * to : 0);
}

/// In units of which a source sample is `2 * to` long.
Taps bilinear_taps(int index, int from, int to, int source_length) {
  const int position = std::max((2 * index + 1) * from - to, 0);
  const int first = position / (2 * to);
  const int fraction = position % (2 * to);
  return make_taps(first, std::min(first + 1, source_length - 1), 2 * to - fraction, fraction);
}

}  // namespace

ScaleAxis::ScaleAxis(int from, int to, StepContext* context) {
  const int source = from / std::gcd(from, to);
  const int target = to / std::gcd(from, to);
  const bool down = to <= from;
  const auto table = std::make_shared<std::vector<Taps>>(round_up(to, row_alignment));
  for (int i = 0; i < to; ++i) {
    (*table)[i] = down ? area_taps(i, source, target) : bilinear_taps(i, source, target, from);
  }
  taps = context ? context->upload(*table) : std::shared_ptr<const Taps>(table, table->data());
  inner_weight = target;
  total_weight = down ? source : 2 * target;
}

Resample PlaneScaler::op(Plane from, Plane to, bool binary) const {
  const std::uint64_t total = std::uint64_t{columns_.total_weight} * rows_.total_weight;
  const std::uint64_t one = std::uint64_t{1} << Resample::reciprocal_bits;
  return {from,
          to,
          columns_.taps.get(),
          rows_.taps.get(),
          columns_.inner_weight,
          rows_.inner_weight,
          (one + total - 1) / total,
          binary};
}

OwnedPlane scaled_on_host(Plane plane, Size size) {
  OwnedPlane result = host_plane(size);
  const PlaneScaler scaler(plane.size(), size, nullptr);
  const Resample resample = scaler.op(plane, result);
  for (int y = 0; y < size.height; ++y) {
    for (int run = 0; run < divide_up(size.width, Resample::width); ++run) resample(run, y);
  }
  return result;
}

}  // namespace cutwater
