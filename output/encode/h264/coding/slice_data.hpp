#pragma once

#include "output/encode/h264/coding/macroblock_layer.hpp"

/// Joins the macroblocks' syntax into a slice (7.3.4). A scan finds where each one ends, and then
/// each word of the slice collects its own bits.
namespace cutwater::h264 {

inline constexpr int pcm_type = 25;
inline constexpr int pcm_type_bits = 9;

/// The length of the `mb_skip_run` before a macroblock.
CUTWATER_PORTABLE int run_length(const PictureJob& job, int run) {
  return job.keyframe ? 0 : unsigned_length(run);
}

/// What a span of macroblocks adds to a slice, apart from its first skip run. Spans can be
/// joined in any grouping, which is what a parallel scan needs.
struct MacroblockSpan {
  int entries;      ///< The number of macroblocks that are not skipped.
  int first, last;  ///< Of those.
  int head;         ///< The bits before the first PCM alignment, or all if there is none.
  int tail;         ///< The bits after it, or -1.

  /// The slice header, as an entry before the first macroblock.
  static constexpr MacroblockSpan header(const PictureJob& job) {
    return {1, -1, -1, job.header_bits, -1};
  }

  static constexpr MacroblockSpan of(int macroblock, int length) {
    if (length == pcm_length) return {1, macroblock, macroblock, pcm_type_bits, pcm_sample_bits};
    return {length != 0, macroblock, macroblock, length, -1};
  }

  /// Where it ends if it starts on a byte.
  constexpr int end() const { return tail < 0 ? head : round_up(head, 8) + tail; }
};

CUTWATER_PORTABLE MacroblockSpan join(const PictureJob& job, const MacroblockSpan& a,
                                      const MacroblockSpan& b) {
  if (b.entries == 0) return a;
  if (a.entries == 0) return b;
  const int between = run_length(job, b.first - a.last - 1) + b.head;
  MacroblockSpan both{a.entries + b.entries, a.first, b.last, a.head + between, b.tail};
  if (a.tail >= 0) {
    both.head = a.head;
    both.tail = MacroblockSpan{.head = a.tail + between, .tail = b.tail}.end();
  }
  return both;
}

CUTWATER_PORTABLE MacroblockSpan measure_span(const PictureJob& job, int begin, int end) {
  MacroblockSpan span{};
  for (int i = begin; i < end; ++i) span = join(job, span, MacroblockSpan::of(i, job.lengths[i]));
  return span;
}

/// Writes the entries for some macroblocks. `before` is all that precedes them, from the header on.
CUTWATER_PORTABLE void place_span(const PictureJob& job, MacroblockSpan before, int begin,
                                  int end) {
  if (begin == 0) job.entries[0] = {-1, job.header_bits};
  for (int i = begin; i < end; ++i) {
    const int length = job.lengths[i];
    if (length == 0) continue;
    before = join(job, before, MacroblockSpan::of(i, length));
    job.entries[before.entries - 1] = {i, before.end()};
  }
  if (begin < end && end == job.count()) {
    job.summary->bits = before.end();
    job.summary->entries = before.entries;
    job.summary->last_run = end - 1 - before.last;
  }
}

/// Intra16x16 does not count: it suits plain areas such as covers, beside which errors show well.
CUTWATER_PORTABLE bool is_moving(const PictureJob& job, int index) {
  const MacroblockType type = job.macroblocks[index].type;
  return type != MacroblockType::intra16x16 && !job.motion[index].is_all({});
}

/// Word `index` of the slice, with its first byte lowest. The header's bits are left 0.
CUTWATER_PORTABLE std::uint32_t slice_word(const PictureJob& job, int index) {
  const int start = 32 * index;
  const int entries = job.summary->entries;
  int low = 1;
  for (int high = entries; low < high;) {
    const int middle = (low + high) / 2;
    if (job.entries[middle].end > start) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }

  std::uint32_t word = 0;
  const auto add_ending_at = [&](int end, std::uint32_t bits) {
    const int spare = start + 32 - end;
    if (spare > -32 && spare < 32) word |= spare >= 0 ? bits << spare : bits >> -spare;
  };
  for (int i = low; i < entries && job.entries[i - 1].end < start + 32; ++i) {
    const SliceEntry before = job.entries[i - 1];
    const SliceEntry entry = job.entries[i];
    const int run = entry.macroblock - before.macroblock - 1;
    const int run_end = before.end + run_length(job, run);
    if (!job.keyframe) add_ending_at(run_end, run + 1);
    int length = job.lengths[entry.macroblock];
    if (length == pcm_length) {
      add_ending_at(run_end + pcm_type_bits, intra_type_number(job, pcm_type) + 1);
      length = pcm_sample_bits;
    }
    const int origin = entry.end - length;
    const int first = greater(start - origin, 0) / 32;
    for (int k = first; k < first + 2 && 32 * k < length; ++k) {
      add_ending_at(origin + 32 * k + 32, job.syntax[entry.macroblock].words[k]);
    }
  }
  return pack(sample(word, 3), sample(word, 2), sample(word, 1), sample(word, 0));
}

}  // namespace cutwater::h264
