#include <algorithm>
#include <vector>

#include "output/encode/h264/coding/deblock.hpp"
#include "output/encode/h264/coding/inter.hpp"
#include "output/encode/h264/coding/intra.hpp"
#include "output/encode/h264/coding/motion_search.hpp"
#include "output/encode/h264/coding/reference.hpp"
#include "output/encode/h264/coding/slice_data.hpp"
#include "output/encode/h264/encoder.hpp"
#include "output/encode/h264/sequence.hpp"
#include "output/encode/h264/workspace.hpp"

namespace cutwater::h264 {
namespace {

template <class F>
void for_each_cell(Size grid, F work) {
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) work(x, y);
  }
}

void code_macroblocks(const PictureJob& job) {
  const Size grid{job.columns, job.rows};
  if (!job.keyframe) {
    ResidualScratch scratch{};
    for_each_cell(grid, [&](int x, int y) { search_motion(job, x, y); });
    for_each_cell(grid, [&](int x, int y) { refine_motion(job, x, y); });
    for_each_cell(grid, [&](int x, int y) { code_inter(job, x, y, scratch); });
  }
  std::vector<std::pair<int, int>> queued;
  for_each_cell(grid, [&](int x, int y) {
    std::uint16_t* step = job.intra_steps + job.index(x, y);
    *step =
        intra_step(job, trial_of(job, x, y), x > 0 ? step[-1] : 0, y > 0 ? step[-job.columns] : 0);
    if (*step != 0) queued.emplace_back(x, y);
  });
  // Raster order would do. This one shows, with no GPU, that the steps are in a valid order.
  std::ranges::sort(
      queued, {}, [&](const auto& at) { return job.intra_steps[job.index(at.first, at.second)]; });
  IntraScratch scratch{};
  for (const auto& [x, y] : queued) {
    LaneBlocks source;
    load_source(job, x, y, source);
    code_intra(job, x, y, source, scratch);
  }
}

std::vector<std::uint32_t> write_slice(const PictureJob& job) {
  SyntaxScratch scratch{};
  for_each_cell({job.columns, job.rows},
                [&](int x, int y) { write_macroblock(job, x, y, scratch); });
  // A row at a time, which joins spans as a GPU does.
  MacroblockSpan before = MacroblockSpan::header(job);
  for (int begin = 0; begin < job.count(); begin += job.columns) {
    place_span(job, before, begin, begin + job.columns);
    before = join(job, before, measure_span(job, begin, begin + job.columns));
  }
  job.summary->moving = 0;
  for (int i = 0; i < job.count(); ++i) job.summary->moving += is_moving(job, i);
  std::vector<std::uint32_t> slice(divide_up(job.summary->bits, 32));
  for (int i = 0; i < std::ssize(slice); ++i) slice[i] = slice_word(job, i);
  return slice;
}

void renew_reference(const PictureJob& job) {
  DeblockScratch scratch{};
  for_each_cell({job.columns + 1, divide_up(job.rows, deblock_rows)},
                [&](int x, int part) { deblock_strip(job, x, part, scratch); });
  for_each_cell(reference_grid(job), [&](int x, int y) { make_reference(job, x, y); });
}

}  // namespace

struct CpuEncoder::State {
  Sequence sequence;
  BufferPool pool;
};

CpuEncoder::CpuEncoder(const Settings& settings)
    : state_(std::make_unique<State>(State{{settings, allocate_host}, BufferPool()})) {}

CpuEncoder::~CpuEncoder() = default;

AccessUnit CpuEncoder::encode(const Input& input) {
  Sequence& sequence = state_->sequence;
  sequence.begin(input);
  for (;;) {
    PictureJob job = sequence.job(input.picture.planes());
    Arena needed;
    lay_out_scratch(job, needed);
    const Buffer scratch = state_->pool.acquire(needed.used());
    Arena arena(scratch.get());
    lay_out_scratch(job, arena);

    code_macroblocks(job);
    const std::vector<std::uint32_t> slice = write_slice(job);
    if (job.fits()) renew_reference(job);
    if (auto unit = sequence.finish(*job.summary, slice.data())) return std::move(*unit);
  }
}

Picture CpuEncoder::reconstruction() const { return state_->sequence.reconstruction(); }

}  // namespace cutwater::h264
