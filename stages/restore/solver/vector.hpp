#pragma once

#include <cmath>
#include <cstdint>

#include "core/picture/samples.hpp"

/// Matrix-free solvers for the restoration stages, each written once for both back ends.
namespace cutwater::solver {

/// One unknown for each position of a grid. Every row starts on a `Quad` and has room for a whole
/// number of them.
using Vector = Grid<float>;

/// Four neighbouring elements of a row, which either back end moves with one instruction. Vectors
/// are walked in quads: the one in `column` starts at x = 4 * column.
struct alignas(16) Quad {
  float at[4];
};

/// The quad of `value(0)` to `value(3)`.
template <class Value>
CUTWATER_PORTABLE Quad lanes(Value value) {
  return {{value(0), value(1), value(2), value(3)}};
}

CUTWATER_PORTABLE Quad operator+(Quad a, Quad b) {
  return lanes([&](int i) { return a.at[i] + b.at[i]; });
}

CUTWATER_PORTABLE Quad operator-(Quad a, Quad b) {
  return lanes([&](int i) { return a.at[i] - b.at[i]; });
}

CUTWATER_PORTABLE Quad operator*(Quad a, Quad b) {
  return lanes([&](int i) { return a.at[i] * b.at[i]; });
}

CUTWATER_PORTABLE Quad operator*(float factor, Quad a) {
  return lanes([&](int i) { return factor * a.at[i]; });
}

CUTWATER_PORTABLE float dot(Quad a, Quad b) {
  const Quad products = a * b;
  return (products.at[0] + products.at[2]) + (products.at[1] + products.at[3]);
}

/// std::fmax is a call into the library on x86.
CUTWATER_PORTABLE float larger(float a, float b) { return a > b ? a : b; }

/// The largest magnitude.
CUTWATER_PORTABLE float peak(Quad a) {
  return larger(larger(std::abs(a.at[0]), std::abs(a.at[2])),
                larger(std::abs(a.at[1]), std::abs(a.at[3])));
}

/// Two units in the last place off on a GPU, and several times as quick as `/`.
CUTWATER_PORTABLE float quotient(float dividend, float divisor) {
#ifdef __CUDA_ARCH__
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(divisor));
  return dividend * reciprocal;
#else
  return dividend / divisor;
#endif
}

/// The four elements from the `Offset`th on, of eight in a row.
template <int Offset>
CUTWATER_PORTABLE Quad straddle(Quad left, Quad right) {
  return lanes([&](int i) { return (i + Offset < 4 ? left : right).at[(i + Offset) % 4]; });
}

constexpr Size quads(Size size) { return tiles(size, 4); }

CUTWATER_PORTABLE Quad& quad(Vector vector, int column, int y) {
  return reinterpret_cast<Quad*>(vector.row(y))[column];
}

/// With zeros past the end of a row of `width` elements, so that they add nothing to a sum.
CUTWATER_PORTABLE Quad trimmed(Quad a, int column, int width) {
  return lanes([&](int i) { return 4 * column + i < width ? a.at[i] : 0.0F; });
}

/// Rounds to nearest, halves up, and saturates.
CUTWATER_PORTABLE std::uint8_t to_sample(float level) {
  return clamp(static_cast<int>(level + 0.5F), 0, 255);  // NOLINT(bugprone-incorrect-roundings)
}

/// With zeros past the end of the row.
CUTWATER_PORTABLE Quad levels_of(Plane plane, int column, int y) {
  const Samples<4> samples = load<4>(plane, 4 * column, y);
  return trimmed(lanes([&](int i) -> float { return samples.at[i]; }), column, plane.width);
}

template <class Team>
CUTWATER_PORTABLE void read_plane(Team& team, Plane from, Vector to) {
  team.for_each(quads(to.size()),
                [&](int column, int y) { quad(to, column, y) = levels_of(from, column, y); });
}

template <class Team>
CUTWATER_PORTABLE void write_plane(Team& team, Vector from, Plane to) {
  team.for_each(quads(to.size()), [&](int column, int y) {
    const auto [at] = quad(from, column, y);
    store(to, 4 * column, y,
          Samples<4>{to_sample(at[0]), to_sample(at[1]), to_sample(at[2]), to_sample(at[3])});
  });
}

}  // namespace cutwater::solver
