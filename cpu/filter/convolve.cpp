#include <algorithm>
#include <span>
#include <utility>

#include "cpu/filter/padding.hpp"
#include "stages/filter/linear_step.hpp"

namespace cutwater::cpu {
namespace {

/// The one inner loop, which the compiler vectorises; best when both factors have 16 bits.
template <class Sum, class Sample>
void add_scaled(std::span<Sum> sums, const Sample* __restrict samples, std::int64_t weight) {
  const auto add = [&](auto factor) {
    for (std::size_t x = 0; x < sums.size(); ++x) sums[x] += Sum{factor} * samples[x];
  };
  if (weight == 0) return;
  if (std::in_range<std::int16_t>(weight)) return add(static_cast<std::int16_t>(weight));
  add(static_cast<Sum>(weight));
}

/// Fills `to` row by row: `add_up(y, sums)` gets sums of 0, and `finish` turns each into a sample.
template <class Sum, class Sample, class AddUp, class Finish>
void fill_rows(Grid<Sample> to, AddUp add_up, const Finish finish) {
  std::vector<Sum> sums(to.width);
  for (int y = 0; y < to.height; ++y) {
    std::ranges::fill(sums, 0);
    add_up(y, std::span(sums));
    std::transform(sums.begin(), sums.end(), to.row(y), finish);
  }
}

template <class Sum>
void correlate(Plane padded, Plane to, const Kernel<std::int64_t>& kernel, Rounding rounding) {
  const auto add_up = [&](int y, std::span<Sum> sums) {
    for (int j = 0; j < kernel.size.height; ++j) {
      const std::uint8_t* row = &padded.clamped(0, y + j - kernel.size.height / 2);
      for (int i = 0; i < kernel.size.width; ++i) add_scaled(sums, row + i, kernel.at(i, j));
    }
  };
  fill_rows<Sum>(to, add_up, rounding);
}

void correlate_in_passes(Plane padded, Plane to, const LinearFilter::Passes& passes,
                         Rounding rounding, Context& context) {
  const auto row_sums = context.new_grid<std::int16_t>(to.size());
  const auto along_row = [&](int y, std::span<std::int32_t> sums) {
    const std::uint8_t* samples = padded.row(y);
    for (const std::int64_t weight : passes.row) add_scaled(sums, samples++, weight);
  };
  fill_rows<std::int32_t>(row_sums, along_row, [shift = passes.row_shift](std::int32_t sum) {
    return shorten_row_sum(sum, shift);
  });

  const auto down_column = [&](int y, std::span<std::int32_t> sums) {
    y -= static_cast<int>(passes.column.size() / 2);
    for (const std::int64_t weight : passes.column) {
      add_scaled(sums, &row_sums.clamped(0, y++), weight);
    }
  };
  fill_rows<std::int32_t>(to, down_column, rounding);
}

struct Correlation {
  LinearFilter filter;

  void apply(Plane from, Plane to, ColorComponent component, Context& context) const {
    const Rounding& rounding = component == ColorComponent::y ? filter.luma : filter.chroma;
    const OwnedPlane padded = with_side_margins(from, filter.kernel.size.width / 2, context);
    if (filter.passes) {
      correlate_in_passes(padded, to, *filter.passes, rounding, context);
    } else if (std::in_range<std::int32_t>(filter.max_sum)) {
      correlate<std::int32_t>(padded, to, filter.kernel, rounding);
    } else {
      correlate<std::int64_t>(padded, to, filter.kernel, rounding);
    }
  }
};

}  // namespace

template <>
std::unique_ptr<Step> make_step(const Convolve& settings) {
  return linear_step<Context>(Correlation{LinearFilter::of(settings)}, settings.planes);
}

}  // namespace cutwater::cpu
