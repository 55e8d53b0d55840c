#include "gpu/engine/executor.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>
#include <string>
#include <tuple>

#include "gpu/runtime/check.hpp"
#include "gpu/runtime/profiler_range.hpp"

namespace cutwater::gpu {
namespace {

/// Launches with the same key differ only in their parameters.
auto merge_key(const Program::Launch* launch) {
  const auto& [grid, block, shared_bytes, cooperative, early] = launch->shape;
  return std::tuple(launch->kernel, grid.x, grid.y, block.x, block.y, block.z, shared_bytes,
                    cooperative);
}

/// How many launches like this one can be merged.
std::ptrdiff_t room_for(const Program::Launch& launch) {
  const auto by_params = static_cast<std::ptrdiff_t>(batch_bytes / launch.params.size());
  const auto& [grid, block, shared_bytes, cooperative, early] = launch.shape;
  if (!cooperative) return by_params;
  int blocks_each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, launch.kernel,
                                                      block.x * block.y * block.z, shared_bytes),
        "find how many blocks fit the GPU");
  return std::clamp<std::ptrdiff_t>(blocks_each * multiprocessor_count() / (grid.x * grid.y), 1,
                                    by_params);
}

template <class Test>
std::vector<Program*> those(std::span<Program* const> programs, Test test) {
  std::vector<Program*> chosen;
  std::ranges::copy_if(programs, std::back_inserter(chosen), test);
  return chosen;
}

bool is_at(Program* program, std::string_view stage) {
  return program->passes_left() > 0 && program->next().stage == stage;
}

}  // namespace

void Executor::run(std::span<Program* const> programs, StageTimer& timer) {
  auto running = those(programs, [](Program* program) { return program->passes_left() > 0; });
  while (!running.empty()) {
    // The program with the most passes left goes first, so that different chains line up at the
    // stages that they share.
    const std::string_view stage =
        std::ranges::max(running, {}, &Program::passes_left)->next().stage;
    const auto members = those(running, [&](Program* program) { return is_at(program, stage); });
    const auto yielded = run_stage(stage, members);
    timer.mark(stage, members);
    std::erase_if(running, [&](Program* program) {
      return program->passes_left() == 0 || std::ranges::count(yielded, program) > 0;
    });
  }
}

std::vector<Program*> Executor::run_stage(std::string_view stage, std::vector<Program*> programs) {
  const ProfilerRange range{std::string(stage)};
  std::vector<Program*> yielded;
  while (!programs.empty()) {
    // Cuts wait until every frame has reached its own, and then share one solve.
    const auto launching = those(programs, [](Program* program) { return !program->next().cut; });
    if (!launching.empty()) {
      launch_next_passes(launching);
    } else {
      std::vector<CutTask*> cuts;
      cuts.reserve(programs.size());
      for (Program* program : programs) cuts.push_back(&*program->next().cut);
      solver_.advance(cuts);
      for (Program* program : programs) {
        if (program->next().cut->solved) {
          ++program->next_pass;
        } else {
          yielded.push_back(program);
        }
      }
    }
    std::erase_if(programs, [&](Program* program) {
      return !is_at(program, stage) || std::ranges::count(yielded, program) > 0;
    });
  }
  return yielded;
}

void Executor::launch_next_passes(std::span<Program* const> programs) {
  std::vector<const Program::Launch*> launches;
  for (Program* program : programs) {
    for (const Program::Launch& launch : program->next().launches) launches.push_back(&launch);
    ++program->next_pass;
  }
  std::ranges::sort(launches, {}, merge_key);

  for (auto first = launches.begin(); first != launches.end();) {
    const auto room = room_for(**first);
    const auto last = std::find_if(
        first, first + std::min(room, launches.end() - first),
        [&](const Program::Launch* launch) { return merge_key(launch) != merge_key(*first); });
    launch_merged({first, last});
    first = last;
  }
}

void Executor::launch_merged(std::span<const Program::Launch* const> launches) {
  alignas(std::max_align_t) std::array<std::byte, batch_bytes> batch{};
  auto* end = batch.data();
  for (const Program::Launch* launch : launches) end = std::ranges::copy(launch->params, end).out;

  const auto& [kernel, shape, params] = *launches.front();
  const dim3 grid(shape.grid.x, shape.grid.y, launches.size());
  void* argument = batch.data();
  cudaLaunchConfig_t config{grid, shape.block, shape.shared_bytes, stream_};
  cudaLaunchAttribute attribute{};
  if (shape.cooperative) {
    attribute = {cudaLaunchAttributeCooperative, {}, {.cooperative = 1}};
  } else if (shape.early && can_start_early(kernel)) {
    attribute = {cudaLaunchAttributeProgrammaticStreamSerialization,
                 {},
                 {.programmaticStreamSerializationAllowed = 1}};
  }
  config.attrs = &attribute;
  config.numAttrs = attribute.id == cudaLaunchAttributeIgnore ? 0 : 1;
  check(cudaLaunchKernelExC(&config, kernel, &argument), "launch a kernel");
}

/// Code that was compiled for a GPU before Hopper does not wait, even if it runs on a later one.
/// All kernels are compiled alike, so the first speaks for all.
bool Executor::can_start_early(const void* kernel) {
  if (!can_start_early_) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "find what a kernel was compiled for");
    can_start_early_ = attributes.ptxVersion >= 90;
  }
  return *can_start_early_;
}

}  // namespace cutwater::gpu
