#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "core/picture/grid.hpp"

namespace cutwater::motion {

/// How many bits each `int` of a struct takes in a `PackedGrid`. A negative width is of a signed
/// field. Values must fit. Give a flag two bits, since GCC 12 does not vectorise the test of one.
template <int... Widths>
struct Bits {
  static constexpr int fields = sizeof...(Widths);

  static constexpr bool is_signed(int field) { return declared(field) < 0; }
  static constexpr int width(int field) {
    return is_signed(field) ? -declared(field) : declared(field);
  }

  /// In bits. A field that would straddle two words starts the second.
  static constexpr int offset(int field) {
    const int free = field == 0 ? 0 : offset(field - 1) + width(field - 1);
    return free % 32 + width(field) > 32 ? round_up(free, 32) : free;
  }

 private:
  static constexpr int declared(int field) {
    const int widths[] = {Widths...};
    return widths[field];
  }
};

/// A view of a grid of structs, which hold only `int`s and name their `Bits` as `Packing`.
///
/// Each struct is packed into 32-bit words, and each of those words has a row of its own. So a CPU
/// works on eight neighbours with one instruction, and a GPU's threads read adjacent words.
template <class T>
struct PackedGrid {
  using Packing = T::Packing;
  static_assert(sizeof(T) == Packing::fields * sizeof(int));
  static constexpr int word_count = Packing::offset(Packing::fields - 1) / 32 + 1;

  /// The size of `words` for a grid of `size`.
  static constexpr Size storage(Size size) { return {size.width, size.height * word_count}; }

  Grid<std::uint32_t> words;

  constexpr int width() const { return words.width; }
  constexpr int height() const { return words.height / word_count; }
  constexpr Size size() const { return {width(), height()}; }

  CUTWATER_PORTABLE T at(int x, int y) const { return unpack(x, y, Fields{}); }
  CUTWATER_PORTABLE void set(int x, int y, const T& value) const { fill<1>(x, y, value); }

  /// Sets `Length` elements of a row, from an `x` that is a multiple of `Length`.
  template <int Length>
  CUTWATER_PORTABLE void fill(int x, int y, const T& value) const {
    pack<Length>(x, y, value, Fields{});
  }

  /// For a grid that few cells use. A GPU saves the memory traffic of the others, so where `used`
  /// is false, the element must mean the same as `T{}` and must not need changing. A CPU loads and
  /// stores regardless, because a branch would keep it from vectorising.
  CUTWATER_PORTABLE T at_if([[maybe_unused]] bool used, int x, int y) const {
#ifdef __CUDA_ARCH__
    if (!used) return {};
#endif
    return at(x, y);
  }

  CUTWATER_PORTABLE void set_if([[maybe_unused]] bool used, int x, int y, const T& value) const {
#ifdef __CUDA_ARCH__
    if (!used) return;
#endif
    set(x, y, value);
  }

  /// The element at (x, y), with the border repeating the edge.
  CUTWATER_PORTABLE T clamped(int x, int y) const {
    return at(clamp(x, 0, width() - 1), clamp(y, 0, height() - 1));
  }

 private:
  using Fields = std::make_integer_sequence<int, Packing::fields>;

  template <int Index>
  struct Field {
    static constexpr int word = Packing::offset(Index) / 32;
    static constexpr int below = Packing::offset(Index) % 32;
    static constexpr int spare = 32 - Packing::width(Index);
    static constexpr bool is_signed = Packing::is_signed(Index);

    static constexpr int from(std::uint32_t bits) {
      if (is_signed) return static_cast<int>(bits << (spare - below)) >> spare;
      return static_cast<int>(bits >> below & ~0U >> spare);
    }

    static constexpr std::uint32_t bits(int value) {
      return (static_cast<std::uint32_t>(value) & (is_signed ? ~0U >> spare : ~0U)) << below;
    }
  };

  template <int... I>
  CUTWATER_PORTABLE T unpack(int x, int y, std::integer_sequence<int, I...> /*fields*/) const {
    // NOLINTNEXTLINE(clang-diagnostic-missing-braces): nested structs are filled field by field.
    return T{Field<I>::from(words.at(x, y * word_count + Field<I>::word))...};
  }

  template <int Length, int... I>
  CUTWATER_PORTABLE void pack(int x, int y, const T& value,
                              std::integer_sequence<int, I...> /*fields*/) const {
    const auto field = [&](int index) {
      int result = 0;
      memcpy(&result, reinterpret_cast<const char*>(&value) + index * sizeof(int), sizeof(int));
      return result;
    };
    std::uint32_t packed[word_count]{};
    ((packed[Field<I>::word] |= Field<I>::bits(field(I))), ...);
    for (int i = 0; i < word_count; ++i) repeat<Length>(packed[i], words.at(x, y * word_count + i));
  }

  template <int Length>
  CUTWATER_PORTABLE static void repeat(std::uint32_t word, std::uint32_t& first) {
    if constexpr (Length == 1) {
      first = word;
    } else {
      // The alignment lets a GPU store four words with one instruction.
      struct alignas(16) Run {
        std::uint32_t words[Length];
      } run;
      for (std::uint32_t& copy : run.words) copy = word;
      reinterpret_cast<Run&>(first) = run;
    }
  }
};

/// A packed grid that keeps its memory alive.
template <class T>
struct OwnedPackedGrid : PackedGrid<T> {
  explicit OwnedPackedGrid(const OwnedGrid<std::uint32_t>& grid)
      : PackedGrid<T>{grid}, owner(grid.owner) {}

  Buffer owner;
};

}  // namespace cutwater::motion
