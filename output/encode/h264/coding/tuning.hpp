#pragma once

/// The macroblock decisions' heuristics, chosen by bits at equal PSNR and by GPU time on
/// fixed-camera footage. Errors count in bits, that is, in multiples of the job's lambda.
namespace cutwater::h264::tuning {

/// With less error than this at the zero vector, there is no search.
inline constexpr int still_error = 130;
/// With more error than this, the search also looks far away.
inline constexpr int wide_search_error = 200;
/// With less error than this, a vector is not refined to fractions of a sample.
inline constexpr int good_error = 200;
/// What a vector costs beyond its own bits, by keeping its macroblock from being skipped.
inline constexpr int unskipped_bits = 3;
/// With less error than this, a macroblock is not partitioned.
inline constexpr int split_error = 260;
/// What partitions cost beyond their type and their vectors.
inline constexpr int split_bits = 5;

/// With less error than this, a macroblock is skipped without a look at its residual.
inline constexpr int sure_skip_error = 48;
/// What an 8x8 quadrant costs beyond its levels.
inline constexpr int quadrant_bits = 3;

/// Inter macroblocks that cost less than this are not tried as intra.
inline constexpr int least_cost_for_intra = 40;
/// Intra4x4 is not tried against a rival that costs less than this.
inline constexpr int least_cost_for_4x4 = 64;
/// What Intra4x4's modes are guessed to cost.
inline constexpr int intra_mode_bits = 16;
/// With less error than this in the guess at intra coding, a macroblock counts as plain.
inline constexpr int plain_error = 90;
/// How long a chain of intra macroblocks in a P picture may take, in the time of a plain one.
inline constexpr int most_intra_steps = 80;
/// How long one takes that is also tried as Intra4x4.
inline constexpr int detailed_steps = 12;

}  // namespace cutwater::h264::tuning
