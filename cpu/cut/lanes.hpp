#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace cutwater::cpu::cut {

enum Side { left, right, up, down };
inline constexpr std::array sides{left, right, up, down};
constexpr Side opposite(Side side) { return static_cast<Side>(side ^ 1); }

template <class T, int Count>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T Type __attribute__((vector_size(Count * sizeof(T))));
};

template <class T, int Count>
using Vector = typename VectorOf<T, Count>::Type;

/// Vector operations on a tile of N by N pixels. N is the number of 16-bit lanes in one of the
/// processor's vectors: 16 with AVX2, else 8.
template <int N>
struct Lanes {
  /// The values of one row, or of one column.
  using Line = Vector<std::int16_t, N>;
  using Lines = std::array<Line, N>;
  /// A set of pixels. Pixel (x, y) is bit y of lane x.
  using Bits = Vector<std::uint16_t, N>;

  static constexpr std::uint16_t all = (1 << N) - 1;

  static Line load(const std::int16_t* values) {
    Line line;
    std::memcpy(&line, values, sizeof line);
    return line;
  }

  /// All ones in the first `count` lanes.
  static Line first_lanes(int count) {
    return Line(constant<[](int lane) { return lane; }>()) <
           static_cast<std::int16_t>(count < N ? count : N);
  }

  /// All ones in the lanes that have this bit set.
  static Line lanes_with(Bits bits, int bit) { return Line(bits << (15 - bit)) >> 15; }

  static bool any(Bits bits) {
    auto words = Vector<std::uint64_t, N / 4>(bits);
    if constexpr (N == 16) words |= __builtin_shufflevector(words, words, 2, 3, 0, 1);
    return (words[0] | words[1]) != 0;
  }

  static Bits positive(const Lines& rows) {
    return where(rows, [](Line row) { return row > 0; });
  }

  static Bits negative(const Lines& rows) {
    return where(rows, [](Line row) { return row < 0; });
  }

  /// The pixels whose neighbour on that side is in `pixels`, of the same tile.
  static Bits next_to(Bits pixels, Side side) {
    if (side == up) return (pixels << 1) & all;
    if (side == down) return pixels >> 1;
    return side == left ? window<N - 1>(Bits{}, pixels) : window<1>(pixels, Bits{});
  }

  /// The pixels whose neighbour on that side is in `pixels`, of the tile on that side.
  static Bits across(Bits pixels, Side side) {
    if (side == up) return pixels >> (N - 1);
    if (side == down) return (pixels << (N - 1)) & all;
    return side == left ? window<N - 1>(pixels, Bits{}) : window<1>(Bits{}, pixels);
  }

  /// Swaps the blocks beside the diagonal, and then does the same within each block.
  template <int Block = N / 2>
  static Bits transposed(Bits bits) {
    constexpr int low = 0xffff / ((1 << Block) + 1);  // The lower block of each pair.
    const Bits other = shuffled<[](int lane) { return lane ^ Block; }>(bits, bits);
    bits = (bits & constant<[](int lane) { return lane & Block ? ~low : low; }>()) |
           (other << Block & constant<[](int lane) { return lane & Block ? 0 : ~low; }>()) |
           (other >> Block & constant<[](int lane) { return lane & Block ? low : 0; }>());
    if constexpr (Block > 1) bits = transposed<Block / 2>(bits);
    return bits;
  }

  static Lines transposed(const Lines& lines) {
    // AVX2 interleaves each half of a vector apart, so this transposes blocks of 8 by 8.
    Lines blocks = interleaved(interleaved(interleaved(lines)));
#pragma GCC unroll 8
    for (int i = 0; i < N - 8; ++i) {
      const Line upper = blocks[i], lower = blocks[i + 8];
      blocks[i] = shuffled<[](int lane) { return lane + lane / 8 * (N - 8); }>(upper, lower);
      blocks[i + 8] =
          shuffled<[](int lane) { return 8 + lane + lane / 8 * (N - 8); }>(upper, lower);
    }
    return blocks;
  }

 private:
  static constexpr auto lane_numbers = std::make_integer_sequence<int, N>{};

  template <auto ValueOf>
  static Bits constant() {
    return []<int... Lane>(std::integer_sequence<int, Lane...>) {
      return Bits{static_cast<std::uint16_t>(ValueOf(Lane))...};
    }(lane_numbers);
  }

  /// `SourceOf` gives each lane's place among the lanes of `a` followed by those of `b`.
  template <auto SourceOf, class V>
  static V shuffled(V a, V b) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return __builtin_shufflevector(a, b, SourceOf(Lane)...);
    }(lane_numbers);
  }

  template <int First>
  static Bits window(Bits a, Bits b) {
    return shuffled<[](int lane) { return First + lane; }>(a, b);
  }

  static Lines interleaved(const Lines& lines) {
    constexpr auto low = [](int lane) { return lane / 8 * 8 + lane % 8 / 2 + lane % 2 * N; };
    constexpr auto high = [](int lane) { return lane / 8 * 8 + lane % 8 / 2 + lane % 2 * N + 4; };
    Lines result;
#pragma GCC unroll 8
    for (int i = 0; i < N; i += 2) {
      const int first = i / 8 * 8 + i % 8 / 2;
      result[i] = shuffled<low>(lines[first], lines[first + 4]);
      result[i + 1] = shuffled<high>(lines[first], lines[first + 4]);
    }
    return result;
  }

  template <class Test>
  static Bits where(const Lines& rows, const Test& test) {
    Bits bits{};
#pragma GCC unroll 16
    for (int y = N - 1; y >= 0; --y) bits = (bits << 1) - Bits(test(rows[y]));  // True is -1.
    return bits;
  }
};

}  // namespace cutwater::cpu::cut
