#include <algorithm>
#include <cmath>
#include <random>

#include <opencv2/imgproc.hpp>

#include "bench/gpu/cut_rig.hpp"
#include "bench/gpu/timing.hpp"
#include "bench/peers/npp.hpp"
#include "bench/sections.hpp"
#include "core/base/error.hpp"
#include "gpu/runtime/memory.hpp"
#include "tests/cuts/footage.hpp"

namespace cutwater::bench {
namespace {

/// As many as a lane takes in one batch.
constexpr int batch_size = 16;

using MaskPlanes = std::vector<OwnedPlane>;

/// What the motion model makes of the video, once it has learned the scene.
MaskPlanes masks_of(const std::filesystem::path& video, int device) {
  constexpr int warm_up = 60;
  CutRig rig(device, {}, 1);
  MaskPlanes masks;
  int index = 0;
  for (const Frame& frame : test::footage_frames({video, full_hd, 25, warm_up, Rig::frames})) {
    const Picture picture = rig.upload(frame.picture);
    rig.run({&picture, 1});
    if (index++ >= warm_up) masks.push_back(rig.download().mask);
  }
  return masks;
}

MaskPlanes noise_masks(unsigned percent) {
  std::minstd_rand random(1);
  MaskPlanes masks;
  for (int i = 0; i < batch_size; ++i) {
    const OwnedPlane& mask = masks.emplace_back(test::host_grid<std::uint8_t>(full_hd));
    std::generate(mask.data, mask.row(mask.height),
                  [&] { return random() % 100 < percent ? 255 : 0; });
  }
  return masks;
}

void check_with_opencv(const Components& components, Plane mask) {
  cv::Mat labels, stats, centroids;
  const int count = cv::connectedComponentsWithStats(
      cv::Mat(mask.height, mask.width, CV_8U, mask.data, mask.stride), labels, stats, centroids);
  std::vector<Component> expected;
  for (int label = 1; label < count; ++label) {
    const cv::Rect box(
        stats.at<int>(label, cv::CC_STAT_LEFT), stats.at<int>(label, cv::CC_STAT_TOP),
        stats.at<int>(label, cv::CC_STAT_WIDTH), stats.at<int>(label, cv::CC_STAT_HEIGHT));
    const double area = 1.0 * stats.at<int>(label, cv::CC_STAT_AREA) / full_hd.area();
    if (area < Objects{}.min_area) continue;
    expected.push_back({area, Viewport{full_hd}.to_source(box.x, box.y, box.br().x, box.br().y)});
  }
  if (!std::ranges::is_permutation(components.list, expected)) {
    throw Error("the GPU's components are not OpenCV's");
  }
}

void time_masks(const std::string& name, const MaskPlanes& masks, int device, Report& report) {
  BufferPool pool(gpu::device_allocator(device));
  BufferPool pinned_pool(gpu::pinned_allocator(device));
  const gpu::Stream stream(device);
  const auto step = gpu::make_step(Objects{});
  std::vector<Frame> frames(masks.size());
  std::vector<gpu::Program> programs(masks.size(), {.stage = Objects::name});
  std::vector<gpu::Program*> all;
  std::vector<Plane> on_device;
  for (std::size_t i = 0; i < masks.size(); ++i) {
    gpu::Context context(programs[i], pool, pinned_pool, stream.get());
    frames[i].picture.y = context.upload(masks[i]);
    frames[i].mask = {frames[i].picture.y, context.upload(std::vector{MaskState{}}).get()};
    step->run(frames[i], context);
    all.push_back(&programs[i]);
    on_device.push_back(frames[i].picture.y);
  }

  gpu::Executor executor(stream);
  // Its events go elsewhere: each takes microseconds of a stream's time, and NPP records none.
  const gpu::Stream aside(device);
  gpu::StageTimer timer(aside);
  const auto in_batches_of = [&](std::size_t size) {
    const double total = gpu_microseconds(stream, [&] {
      for (gpu::Program& program : programs) program.next_pass = 0;
      timer.clear();
      timer.mark();
      for (std::size_t i = 0; i < all.size(); i += size) {
        executor.run(std::span(all).subspan(i, std::min(size, all.size() - i)), timer);
      }
    });
    return total / masks.size();
  };
  const double alone = in_batches_of(1);
  const double batched = in_batches_of(batch_size);
  stream.synchronize();
  for (std::size_t i = 0; i < masks.size(); ++i) {
    for (const auto& read_back : programs[i].when_done) read_back(frames[i]);
    check_with_opencv(frames[i].components.value(), masks[i]);
  }
  const NppTimes npp = time_npp_labelling(std::span(on_device).first(batch_size), pool, stream);
  report.add({name + ": a frame of 16", batched, "us/frame", npp.batched});
  report.add({name + ": one frame", alone, "us/frame", npp.alone});
}

}  // namespace

void run_objects(const Options& options, Report& report) {
  std::vector videos{test::sample_footage()};
  videos.insert(videos.end(), options.footage.begin(), options.footage.end());
  for (const auto& video : videos) {
    const std::string name = video.stem().string();
    if (options.selects(name))
      time_masks(name, masks_of(video, options.device), options.device, report);
  }
  // At 41%, components are at their most tangled.
  for (const auto& [name, percent] : {std::pair{"all foreground", 100}, {"41% noise", 41}}) {
    if (options.selects(name)) time_masks(name, noise_masks(percent), options.device, report);
  }
}

}  // namespace cutwater::bench
