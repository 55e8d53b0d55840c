#include <algorithm>
#include <atomic>
#include <deque>
#include <thread>

#include "bench/pictures.hpp"
#include "bench/sections.hpp"
#include "core/base/error.hpp"
#include "gpu/processor.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"
#include "tests/cuts/footage.hpp"

namespace cutwater::bench {
namespace {

constexpr int ordinary_cameras = 16;
constexpr int fps = 30;
constexpr int warm_up = 45;
constexpr int timed = 75;
constexpr Duration interval = from_seconds(1.0 / fps);

/// Plays pictures that are already on the device, as a live camera behind NVDEC would.
class LiveFeeder final : private ResultSink {
 public:
  LiveFeeder(Processor& processor, const std::string& stages)
      : channel_(processor.open(stages_from(stages), WhenFull::drop_oldest, *this)) {}

  void play(const std::vector<Picture>& pictures, Clock::time_point start) {
    for (int i = 0; i < warm_up + timed; ++i) {
      std::this_thread::sleep_until(start + i * interval);
      if (i == warm_up) dropped = 0;
      channel_->submit(
          {.picture = pictures[i % pictures.size()],
           .timing = {.time = i * interval, .frame_rate = {fps, 1}, .arrived = Clock::now()}});
    }
    channel_.reset();
  }

  std::vector<double> latencies;
  std::atomic<int> dropped = 0;

 private:
  Wanted wanted() const override { return {}; }
  void on_result(const Result& result) override {
    if (result.timing.time < warm_up * interval) return;
    latencies.push_back(to_seconds(Clock::now() - result.timing.arrived) * 1e3);
  }
  void on_dropped(DropReason reason) override { dropped += reason != DropReason::shutdown ? 1 : 0; }
  void on_error(std::string_view /*message*/) override {}
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  std::unique_ptr<Channel> channel_;
};

/// One grey corridor winds over the whole picture between black walls, which no flow crosses at
/// this smoothness. It starts a little brighter than the level and ends a little darker.
Picture maze_picture(BufferPool& pool) {
  constexpr int width = 8;
  constexpr Size cells{full_hd.width / width, full_hd.height / width};
  Picture picture = noise_picture(pool, full_hd, 1);
  for (int y = 0; y < full_hd.height; ++y) {
    for (int x = 0; x < full_hd.width; ++x) {
      const int column = x / width;
      const int row = y / width;
      const int turn = row % 4 == 1 ? cells.width - 1 : 0;
      const bool corridor = row % 2 == 0 || column == turn;
      const int shade = column > 0 ? 0 : int{row == 0} - int{row == cells.height - 1};
      picture.y.at(x, y) = corridor ? 128 + shade : 0;
    }
  }
  return picture;
}

struct Trial {
  double p99 = 0;
  double dropped = 0;
  double hard_dropped = 0;
};

/// `hard` may be empty.
Trial play_together(Processor& processor, const std::vector<Picture>& footage,
                    const std::vector<Picture>& hard) {
  std::deque<LiveFeeder> cameras;
  LiveFeeder struggler(processor, "[graphcut: {model: threshold, level: 128, smoothness: 30}]");
  {
    const auto start = Clock::now() + interval;
    std::deque<std::jthread> players;
    for (int i = 0; i < ordinary_cameras; ++i) {
      players.emplace_back(&LiveFeeder::play,
                           &cameras.emplace_back(processor, "[median, graphcut]"),
                           std::cref(footage), start + i * interval / ordinary_cameras);
    }
    if (!hard.empty()) struggler.play(hard, start);
  }
  Trial trial{.hard_dropped = 1.0 * struggler.dropped};
  std::vector<double> latencies;
  for (const LiveFeeder& camera : cameras) {
    latencies.insert(latencies.end(), camera.latencies.begin(), camera.latencies.end());
    trial.dropped += camera.dropped;
  }
  if (latencies.empty()) throw Error("no frame got through");
  std::ranges::sort(latencies);
  trial.p99 = latencies[latencies.size() * 99 / 100];
  return trial;
}

}  // namespace

void run_isolation(const Options& options, Report& report) {
  const auto processor = gpu::make_processor(options.device);
  const gpu::Stream stream(options.device);
  BufferPool host_pool;
  BufferPool pool(gpu::device_allocator(options.device));
  const auto upload = [&](const Picture& picture) {
    return gpu::copy_picture(picture, pool, Memory::device, stream.get());
  };
  std::vector<Picture> footage;
  for (const Frame& frame :
       test::footage_frames({test::sample_footage(), full_hd, fps, warm_up, timed})) {
    footage.push_back(upload(frame.picture));
  }
  const Picture maze = upload(maze_picture(host_pool));
  stream.synchronize();

  const Trial calm = play_together(*processor, footage, {});
  const Trial beside = play_together(*processor, footage, {maze});
  report.add(
      {"16 cameras beside a hard one: latency, p99", beside.p99, "ms", {"without it", calm.p99}});
  report.add({"16 cameras beside a hard one: dropped", beside.dropped, "frames"});
  report.add({"the hard one: dropped, of 75", beside.hard_dropped, "frames"});
}

}  // namespace cutwater::bench
