#include "output/encode/h264/workspace.hpp"

namespace cutwater::h264 {

void lay_out_history(PictureJob& job, Arena& arena) {
  constexpr int margin = ReferencePlanes::margin;
  const int width = 16 * job.columns + 2 * margin;
  const int height = 16 * job.rows + 2 * margin;
  const int stride = round_up(width, 32);
  const int plane_bytes = stride * height;
  const auto origin_of = [&](int bytes, int inset) {
    const auto start = reinterpret_cast<std::uintptr_t>(arena.take<std::uint8_t>(bytes));
    return reinterpret_cast<std::uint8_t*>(start + inset * stride + inset);
  };
  job.reference = {origin_of(4 * plane_bytes, margin), origin_of(plane_bytes / 2, margin / 2),
                   stride, plane_bytes, width / 2};
  job.motion = arena.take<Motion>(job.count());
}

void lay_out_scratch(PictureJob& job, Arena& arena) {
  const int count = job.count();
  job.macroblocks = arena.take<Macroblock>(count);
  job.searched = arena.take<FirstChoice>(count);
  job.refined = arena.take<Motion>(count);
  job.intra_steps = arena.take<std::uint16_t>(count);
  job.details = arena.take<MacroblockDetail>(count);
  job.unfiltered = arena.take<MacroblockSamples>(count);
  job.filtered = arena.take<std::uint8_t>(count * sizeof(MacroblockSamples));
  job.syntax = arena.take<MacroblockBits>(count);
  job.lengths = arena.take<std::uint16_t>(count);
  job.entries = arena.take<SliceEntry>(count + 1);
  job.summary = arena.take<SliceSummary>(1);
}

}  // namespace cutwater::h264
