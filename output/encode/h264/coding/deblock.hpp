#pragma once

#include "output/encode/h264/coding/edge_filter.hpp"

/// Deblocks a picture exactly as a decoder does, but with no wavefront.
///
/// The standard filters macroblocks one after the other, and each edge reads what the one before it
/// wrote. But that chain breaks inside every macroblock: what the middle edge does to the second
/// sample past it depends on unfiltered samples alone. So a macroblock's last four columns owe
/// nothing to its left neighbour, and a strip of those and the next macroblock's other columns can
/// be filtered with no regard to other strips. Downwards, the same break lets a strip start
/// anywhere, and be exact after two macroblocks.
namespace cutwater::h264 {

/// The macroblocks of a strip that one warp finishes.
inline constexpr int deblock_rows = 10;

/// Two macroblocks side by side, below the last four rows of those above them.
struct DeblockScratch {
  static constexpr int stride = 36;

  MacroblockEdges
      macroblocks[2 * (deblock_rows + 2)];  ///< Of all rows, the left and the right in turn.
  alignas(4) std::uint8_t samples[(20 + 12 + 12) * stride];

  /// (0, 0) is the first sample of the right macroblock.
  CUTWATER_PORTABLE std::uint8_t* at(int plane, int x, int y) {
    return samples + ((plane == 0 ? 4 : 12 + 12 * plane) + y) * stride + 16 + x;
  }
};

/// The macroblocks that meet in a strip's row. Those outside the picture mean nothing.
struct DeblockNeighbours {
  MacroblockEdges top_left, top, left, own;

  CUTWATER_PORTABLE bool idle() const {
    return ((top_left.coded | top.coded | left.coded | own.coded) & luma_set) == 0 &&
           !(top_left.is_intra() || top.is_intra() || left.is_intra() || own.is_intra()) &&
           (left.apart | own.apart) == 0;
  }
};

/// Each lane takes one row or column of one plane.
CUTWATER_PORTABLE void filter_strip_row(const PictureJob& job, const DeblockNeighbours& around,
                                        bool has_left, bool has_own, bool has_top,
                                        DeblockScratch& scratch) {
  constexpr int stride = DeblockScratch::stride;
  const int qp_chroma = chroma_qp(job.qp);
  const auto filter_rows = [&](int column, int first_edge, const MacroblockEdges& macroblock) {
    warp::each([&](int lane) {
      const bool luma = lane < 16;
      const int row = luma ? lane : lane & 7;
      filter_line<EdgeDirection::vertical>(
          scratch.at(luma ? 0 : (lane >> 3) - 1, column * (luma ? 16 : 8), row), 1, luma,
          row >> (luma ? 2 : 1), first_edge, around.left, macroblock, luma ? job.qp : qp_chroma);
    });
  };
  const auto filter_columns = [&](int column, const MacroblockEdges& top,
                                  const MacroblockEdges& macroblock) {
    warp::each([&](int lane) {
      const bool luma = lane < 16;
      const int side = luma ? 16 : 8;
      const int x = lane & (side - 1);
      if ((x >= side - 4) != (column < 0)) return;
      filter_line<EdgeDirection::horizontal>(
          scratch.at(luma ? 0 : (lane >> 3) - 1, column * side + x, 0), stride, luma,
          x >> (luma ? 2 : 1), has_top ? 0 : 1, top, macroblock, luma ? job.qp : qp_chroma);
    });
  };
  if (has_left) {
    filter_rows(-1, 2, around.left);
    filter_columns(-1, around.top_left, around.left);
  }
  if (has_own) {
    filter_rows(0, has_left ? 0 : 1, around.own);
    filter_columns(0, around.top, around.own);
  }
}

/// Writes a part of the strip that straddles the left edge of the macroblocks in column `x`, which
/// runs to `job.columns` inclusive. Everything is written one block up and to the left.
CUTWATER_PORTABLE void deblock_strip(const PictureJob& job, int x, int part,
                                     DeblockScratch& scratch) {
  constexpr int stride = DeblockScratch::stride;
  const int begin = part * deblock_rows;
  const int end = lesser(begin + deblock_rows, job.rows);
  const int warm_up = greater(begin - 2, 0);
  const bool has_own = x < job.columns;
  const auto block_at = [&](BlockPlace place, int dy) {
    const std::uint8_t* at = scratch.at(place.plane, place.x - 4, dy);
    return Block{{load_word(at), load_word(at + stride), load_word(at + 2 * stride),
                  load_word(at + 3 * stride)}};
  };
  const auto write_out = [&](int y, int block_rows) {
    warp::each([&](int lane) {
      const BlockPlace place(lane);
      if (lane >= sample_blocks || place.y >= 4 * block_rows) return;
      const Plane plane = job.filtered_plane(place.plane);
      const int left = x * place.side + place.x - 4;
      const int top = y * place.side + place.y - 4;
      if (left < 0 || left >= plane.width || top < 0) return;
      store_block(&plane.at(left, top), plane.stride, block_at(place, place.y - 4));
    });
  };

  const int columns[2] = {greater(x - 1, 0), has_own ? x : x - 1};
  warp::each([&](int lane) {
    const int y = warm_up + lane / 2;
    if (y >= end) return;
    scratch.macroblocks[lane] =
        MacroblockEdges::of(job, lane % 2 == 0 ? columns[0] : columns[1], y);
  });
  // Each row's samples are loaded while the row above is filtered.
  warp::PerLane<Blocks<2>> next_samples;
  const auto load = [&](int y) {
    warp::each([&](int lane) {
      const int block = lesser(lane, sample_blocks - 1);
      next_samples[lane] = {{job.unfiltered[job.index(columns[0], y)].blocks[block],
                             job.unfiltered[job.index(columns[1], y)].blocks[block]}};
    });
  };

  DeblockNeighbours around{};
  load(warm_up);
  for (int y = warm_up; y < end; ++y) {
    const MacroblockEdges* row = scratch.macroblocks + 2 * (y - warm_up);
    around = {around.left, around.own, row[0], row[1]};
    warp::each([&](int lane) {
      if (lane >= sample_blocks) return;
      const BlockPlace place(lane);
      std::uint8_t* at = scratch.at(place.plane, place.x, place.y);
      store_block(at - place.side, stride, next_samples[lane].at[0]);
      store_block(at, stride, next_samples[lane].at[1]);
    });
    load(lesser(y + 1, end - 1));
    if (!around.idle()) filter_strip_row(job, around, x > 0, has_own, y > warm_up, scratch);
    if (y >= begin) write_out(y, 4);
    warp::each([&](int lane) {
      const BlockPlace place(lane);
      if (lane >= sample_blocks || place.y != 0) return;
      store_block(scratch.at(place.plane, place.x - 4, -4), stride,
                  block_at(place, place.side - 4));
    });
  }
  if (end == job.rows) write_out(end, 1);
}

}  // namespace cutwater::h264
