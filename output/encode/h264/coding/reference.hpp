#pragma once

#include "output/encode/h264/coding/job.hpp"

/// Makes the next picture's reference from the deblocked one: its margins, and luma's half-way
/// points (8.4.2.2.1). Each call writes a column that is four samples wide.
namespace cutwater::h264 {

inline constexpr int reference_rows = 16;

/// The numbers of calls across and down.
constexpr Size reference_grid(const PictureJob& job) {
  return {(16 * job.columns + 2 * ReferencePlanes::margin) / 4,
          (16 * job.rows + 2 * ReferencePlanes::margin) / reference_rows};
}

/// The samples from a multiple of 4 on, where the edges repeat for ever.
CUTWATER_PORTABLE SampleWord clamped_word(const Plane& plane, int x, int y) {
  const SampleWord four = load_word(plane.data + clamp(y, 0, plane.height - 1) * plane.stride +
                                    clamp(x, 0, plane.width - 4));
  if (x >= 0 && x < plane.width) return four;
  return repeated(sample(four, x < 0 ? 0 : 3));
}

template <class F>
CUTWATER_PORTABLE auto six_tap(F at) {
  return at(0) + at(5) - 5 * (at(1) + at(4)) + 20 * (at(2) + at(3));
}

CUTWATER_PORTABLE void interpolate_luma(const PictureJob& job, int x, int top) {
  const Plane luma = job.filtered_plane(0);
  const ReferencePlanes& reference = job.reference;
  // The last six rows: their samples, and the unrounded half-way points to the right.
  SampleWord whole[6] = {};
  int across[6][4] = {};
  CUTWATER_UNROLL
  for (int row = -5; row < reference_rows; ++row) {
    CUTWATER_UNROLL
    for (int i = 0; i < 5; ++i) {
      whole[i] = whole[i + 1];
      CUTWATER_UNROLL
      for (int k = 0; k < 4; ++k) across[i][k] = across[i + 1][k];
    }
    const SampleWord left = clamped_word(luma, x - 4, top + row + 3);
    const SampleWord here = whole[5] = clamped_word(luma, x, top + row + 3);
    const SampleWord right = clamped_word(luma, x + 4, top + row + 3);
    across[5][0] = dot(left, weights(0, 0, 1, -5), dot(here, weights(20, 20, -5, 1)));
    across[5][1] = dot(left, weights(0, 0, 0, 1),
                       dot(here, weights(-5, 20, 20, -5), dot(right, weights(1, 0, 0, 0))));
    across[5][2] = dot(here, weights(1, -5, 20, 20), dot(right, weights(-5, 1, 0, 0)));
    across[5][3] = dot(here, weights(0, 1, -5, 20), dot(right, weights(20, -5, 1, 0)));
    if (row < 0) continue;

    const auto beside = [&](int k) { return (across[2][k] + 16) >> 5; };
    const auto centre = [&](int k) {
      return (six_tap([&](int i) { return across[i][k]; }) + 512) >> 10;
    };
    // Two sums at a time, which a bias of 80 levels keeps from borrowing from each other.
    constexpr SampleWord bias = (80 * 32 + 16) * 0x10001;
    const SampleWord even = six_tap([&](int i) { return even_samples(whole[i]); }) + bias;
    const SampleWord odd = six_tap([&](int i) { return odd_samples(whole[i]); }) + bias;
    const auto below = [&](int k) {
      return static_cast<int>((k % 2 == 0 ? even : odd) >> (k / 2 * 16 + 5) & 0x7ff) - 80;
    };
    const auto packed = [](auto at) { return pack_saturated(at(0), at(1), at(2), at(3)); };
    std::uint8_t* out = reference.luma + (top + row) * reference.stride + x;
    store_word(out, whole[2]);
    store_word(out + reference.plane_bytes, packed(beside));
    store_word(out + 2 * reference.plane_bytes, packed(below));
    store_word(out + 3 * reference.plane_bytes, packed(centre));
  }
}

CUTWATER_PORTABLE void make_reference(const PictureJob& job, int column, int band) {
  const int top = band * reference_rows - ReferencePlanes::margin;
  interpolate_luma(job, 4 * column - ReferencePlanes::margin, top);

  // The left half of the columns also takes Cb, and the right half Cr.
  const int half = reference_grid(job).width / 2;
  const int plane = column >= half;
  const int x = 4 * (column - plane * half) - ReferencePlanes::margin / 2;
  const Plane chroma = job.filtered_plane(1 + plane);
  const ReferencePlanes& reference = job.reference;
  for (int y = top / 2; y < (top + reference_rows) / 2; ++y) {
    store_word(reference.chroma + plane * reference.chroma_offset + y * reference.stride + x,
               clamped_word(chroma, x, y));
  }
}

}  // namespace cutwater::h264
