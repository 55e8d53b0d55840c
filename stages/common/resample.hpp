#pragma once

#include <cstdint>
#include <memory>

#include "core/picture/samples.hpp"
#include "stages/step.hpp"

/// Scales planes: down by the mean over each sample's area, and up bilinearly.
namespace cutwater {

/// The run of source samples that makes one target sample along one axis, with whole weights.
struct alignas(8) Taps {
  std::uint16_t first, last;
  std::uint16_t first_weight, last_weight;
};

/// The taps along one axis, in a back end's memory.
struct ScaleAxis {
  /// With no context, they are in host memory.
  ScaleAxis(int from, int to, StepContext* context);

  std::shared_ptr<const Taps> taps;  ///< Padded to a multiple of `row_alignment`.
  std::uint32_t inner_weight;        ///< Of each sample between the first and the last.
  std::uint32_t total_weight;
};

struct Resample {
  static constexpr int width = 4;
  static constexpr int reciprocal_bits = 55;

  Plane from, to;
  const Taps* columns;
  const Taps* rows;
  std::uint32_t inner_column_weight, inner_row_weight;
  std::uint64_t reciprocal;  ///< Of the total weight, rounded up.
  bool binary;               ///< Whether results round to 0 or 255.

  CUTWATER_PORTABLE void operator()(int column, int y) const {
    const Taps down = rows[y];
    Samples<width> results;
    CUTWATER_UNROLL
    for (int i = 0; i < width; ++i) {
      const Taps along = columns[column * width + i];
      std::uint64_t sum = std::uint64_t{down.first_weight} * row_sum(down.first, along) +
                          std::uint64_t{down.last_weight} * row_sum(down.last, along);
      CUTWATER_NO_UNROLL
      for (int row = down.first + 1; row < down.last; ++row) {
        sum += std::uint64_t{inner_row_weight} * row_sum(row, along);
      }
      const int mean = static_cast<int>((sum * reciprocal >> (reciprocal_bits - 1)) + 1) / 2;
      results.at[i] = binary ? (mean >= 128 ? 255 : 0) : mean;
    }
    store(to, column * width, y, results);
  }

  CUTWATER_PORTABLE std::uint32_t row_sum(int y, Taps along) const {
    const std::uint8_t* row = from.row(y);
    std::uint32_t inner = 0;
    CUTWATER_NO_UNROLL
    for (int x = along.first + 1; x < along.last; ++x) inner += row[x];
    return along.first_weight * row[along.first] + inner_column_weight * inner +
           along.last_weight * row[along.last];
  }
};

/// The tables for planes of one size.
class PlaneScaler {
 public:
  PlaneScaler(Size from, Size to, StepContext* context)
      : columns_(from.width, to.width, context), rows_(from.height, to.height, context) {}

  Resample op(Plane from, Plane to, bool binary = false) const;

 private:
  ScaleAxis columns_, rows_;
};

/// Scales a host plane, or a part of one, on the calling thread.
OwnedPlane scaled_on_host(Plane plane, Size size);

}  // namespace cutwater
