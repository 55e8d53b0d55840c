#include "output/encode/h264/headers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "output/encode/h264/coding/cavlc.hpp"

namespace cutwater::h264 {
namespace {

constexpr int frame_number_bits = 8;
constexpr int base_qp = 26;

/// Table A-1.
struct LevelLimits {
  int number;
  int macroblocks_per_second;
  int macroblocks;
  int kilobits_per_second;
};

constexpr LevelLimits levels[] = {{10, 1485, 99, 64},
                                  {11, 3000, 396, 192},
                                  {12, 6000, 396, 384},
                                  {13, 11880, 396, 768},
                                  {20, 11880, 396, 2000},
                                  {21, 19800, 792, 4000},
                                  {22, 20250, 1620, 4000},
                                  {30, 40500, 1620, 10000},
                                  {31, 108000, 3600, 14000},
                                  {32, 216000, 5120, 20000},
                                  {40, 245760, 8192, 20000},
                                  {41, 245760, 8192, 50000},
                                  {42, 522240, 8704, 50000},
                                  {50, 589824, 22080, 135000},
                                  {51, 983040, 36864, 240000},
                                  {52, 2073600, 36864, 240000},
                                  {60, 4177920, 139264, 240000},
                                  {61, 8355840, 139264, 480000},
                                  {62, 16711680, 139264, 800000}};

/// A stream with no limit counts as very busy footage at its QP.
double expected_bitrate(const Settings& settings, int macroblocks) {
  if (!settings.qp && settings.bitrate) return *settings.bitrate;
  if (!settings.qp && settings.max_bitrate) return *settings.max_bitrate;
  constexpr double most_below_level6 = 240e6;
  const double bits = 1000 * std::exp2(-settings.qp.value_or(settings.quality) / 6.0);
  return std::min(bits * macroblocks * settings.frame_rate.value(), most_below_level6);
}

/// The lowest level that holds the stream. If only its rates are too high, the highest.
int level_for(const SequenceFormat& format, const Settings& settings) {
  const Size grid = format.macroblocks();
  const int count = grid.width * grid.height;
  const int longer = std::max(grid.width, grid.height);
  const auto holds_size = [&](const LevelLimits& level) {
    return count <= level.macroblocks && longer * longer <= 8 * level.macroblocks;
  };
  const LevelLimits& highest = *std::rbegin(levels);
  if (count == 0 || 16 * longer > max_picture_side || !holds_size(highest)) {
    throw Error(fmt::format(
        "cannot encode {}x{} pixels as H.264: it takes from 2x2 up to 35 million, and {} a side",
        format.size.width, format.size.height, max_picture_side));
  }
  const double bitrate = expected_bitrate(settings, count);
  const LevelLimits* found = std::ranges::find_if(levels, [&](const LevelLimits& level) {
    return holds_size(level) && bitrate <= 1e3 * level.kilobits_per_second &&
           count * settings.frame_rate.value() <= level.macroblocks_per_second;
  });
  return found != std::end(levels) ? found->number : highest.number;
}

void put_aspect(BitWriter& out, Ratio aspect) {
  constexpr int extended = 255;
  const bool known = aspect.numerator > 0 && aspect.denominator > 0;
  out.put_flag(known);
  if (!known) return;
  const int divisor = std::max(std::gcd(aspect.numerator, aspect.denominator),
                               divide_up(std::max(aspect.numerator, aspect.denominator), 0xffff));
  out.put(extended, 8);
  out.put(std::max(aspect.numerator / divisor, 1), 16);
  out.put(std::max(aspect.denominator / divisor, 1), 16);
}

void put_color(BitWriter& out, const ColorTags& color) {
  const bool tagged = color != ColorTags{};
  out.put_flag(tagged);
  if (!tagged) return;
  out.put(5, 3);  // video_format: unspecified
  out.put_flag(color.full_range);
  out.put_flag(true);  // colour_description_present_flag
  out.put(color.primaries, 8);
  out.put(color.transfer, 8);
  out.put(color.matrix, 8);
}

/// E.1.1.
void put_usability(BitWriter& out, const SequenceFormat& format, Ratio frame_rate) {
  put_aspect(out, format.sample_aspect);
  out.put_flag(false);  // overscan_info_present_flag
  put_color(out, format.color);
  out.put_flag(false);  // chroma_loc_info_present_flag
  out.put_flag(true);   // timing_info_present_flag
  out.put(frame_rate.denominator, 32);
  out.put(2U * frame_rate.numerator, 32);
  out.put(0, 4);  // No fixed rate, no HRD of either kind, and no pic_struct.

  // Without these, a decoder holds pictures back in case they are reordered.
  out.put_flag(true);    // bitstream_restriction_flag
  out.put_flag(true);    // motion_vectors_over_pic_boundaries_flag
  put_unsigned(out, 0);  // max_bytes_per_pic_denom
  put_unsigned(out, 0);  // max_bits_per_mb_denom
  put_unsigned(out, 8);  // log2_max_mv_length_horizontal
  put_unsigned(out, 8);  // log2_max_mv_length_vertical
  put_unsigned(out, 0);  // max_num_reorder_frames
  put_unsigned(out, 1);  // max_dec_frame_buffering
}

std::string sequence_parameter_set(const SequenceFormat& format, const Settings& settings) {
  const Size grid = format.macroblocks();
  BitWriter out;
  out.put(66, 8);    // Baseline,
  out.put(0xc0, 8);  // constrained to what Main has too.
  out.put(level_for(format, settings), 8);
  put_unsigned(out, 0);  // seq_parameter_set_id
  put_unsigned(out, frame_number_bits - 4);
  put_unsigned(out, 2);  // pic_order_cnt_type: pictures are shown as they come.
  put_unsigned(out, 1);  // max_num_ref_frames
  out.put_flag(false);   // gaps_in_frame_num_value_allowed_flag
  put_unsigned(out, grid.width - 1);
  put_unsigned(out, grid.height - 1);
  out.put_flag(true);  // frame_mbs_only_flag
  out.put_flag(true);  // direct_8x8_inference_flag

  const int right = 16 * grid.width - format.size.width;
  const int bottom = 16 * grid.height - format.size.height;
  const bool cropped = right != 0 || bottom != 0;
  out.put_flag(cropped);
  if (cropped) {
    for (const int pixels : {0, right, 0, bottom}) put_unsigned(out, pixels / 2);
  }
  out.put_flag(true);  // vui_parameters_present_flag
  put_usability(out, format, settings.frame_rate);
  return out.finish(7);
}

std::string picture_parameter_set() {
  BitWriter out;
  put_unsigned(out, 0);  // pic_parameter_set_id
  put_unsigned(out, 0);  // seq_parameter_set_id
  out.put(0, 2);         // CAVLC, and no field order.
  put_unsigned(out, 0);  // num_slice_groups_minus1
  put_unsigned(out, 0);  // num_ref_idx_l0_default_active_minus1
  put_unsigned(out, 0);  // num_ref_idx_l1_default_active_minus1
  out.put(0, 3);         // No weighted prediction.
  put_signed(out, base_qp - 26);
  put_signed(out, 0);  // pic_init_qs_minus26
  put_signed(out, 0);  // chroma_qp_index_offset
  out.put(0, 3);       // Default deblocking, unconstrained intra prediction, no redundant pictures.
  return out.finish(8);
}

}  // namespace

SequenceFormat SequenceFormat::of(const Picture& picture) {
  const Size even{picture.size().width & ~1, picture.size().height & ~1};
  return {even, picture.color, picture.sample_aspect};
}

std::string parameter_sets(const SequenceFormat& format, const Settings& settings) {
  return sequence_parameter_set(format, settings) + picture_parameter_set();
}

int max_picture_bits(const SequenceFormat& format, const Settings& settings) {
  const int level = level_for(format, settings);
  const int least_compression = level >= 31 && level <= 40 ? 4 : 2;
  return static_cast<int>(format.macroblocks().area()) * 384 * 8 / least_compression;
}

BitWriter SliceHeader::bits() const {
  BitWriter out;
  put_unsigned(out, 0);                 // first_mb_in_slice
  put_unsigned(out, keyframe ? 7 : 5);  // slice_type: I or P, for the whole picture.
  put_unsigned(out, 0);                 // pic_parameter_set_id
  out.put(since_keyframe, frame_number_bits);
  if (keyframe) {
    put_unsigned(out, keyframe_id);
    out.put(0, 2);  // Earlier pictures are still shown, and this is a short-term reference.
  } else {
    out.put(0, 3);  // The default reference, list and marking.
  }
  put_signed(out, qp - base_qp);
  return out;
}

}  // namespace cutwater::h264
