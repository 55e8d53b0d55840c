#include <algorithm>
#include <deque>
#include <future>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "bench/peers/x264.hpp"
#include "bench/pictures.hpp"
#include "bench/sections.hpp"
#include "core/base/error.hpp"
#include "gpu/runtime/memory.hpp"
#include "output/encode/h264/cuda/gpu_sequence.hpp"
#include "output/encode/h264/gpu_encoder.hpp"
#include "tests/cuts/footage.hpp"

namespace cutwater::bench {
namespace {

constexpr int fps = 30;
constexpr int keyframe_interval = 2 * fps;
constexpr int clip_frames = 180;
constexpr int cameras = h264::max_batch;

/// What a live 1080p30 output has by default.
constexpr h264::Settings live{.frame_rate = {fps, 1}, .max_bitrate = 4'043'520};

/// A clip on the GPU. Each camera starts at another place in it, and plays it to and fro.
struct DeviceClip {
  int device;
  std::vector<Picture> pictures;

  h264::Input input(int camera, int frame, bool staggered = false) const {
    const int place = (frame + 11 * camera) % (2 * clip_frames - 2);
    const int phase = staggered ? camera * keyframe_interval / cameras : 0;
    return {pictures[place < clip_frames ? place : 2 * clip_frames - 2 - place],
            Duration(std::chrono::seconds(frame)) / fps, (frame + phase) % keyframe_interval == 0};
  }
};

h264::AccessUnit encode_now(h264::GpuEncoder& encoder, const h264::Input& input) {
  std::promise<h264::AccessUnit> result;
  const auto deliver = [&](h264::AccessUnit unit, const std::exception_ptr& error) {
    error ? result.set_exception(error) : result.set_value(std::move(unit));
  };
  if (!encoder.submit(input, deliver)) throw Error("an idle encoder refused a picture");
  encoder.flush();
  return result.get_future().get();
}

void check_with_cpu(const DeviceClip& footage, std::span<const Picture> on_host) {
  h264::CpuEncoder expected(live);
  const auto encoder = h264::make_gpu_encoder(live, footage.device);
  for (int frame = 0; frame < 3; ++frame) {
    h264::Input input = footage.input(0, frame);
    const std::string bytes = encode_now(*encoder, input).bytes;
    input.picture = on_host[frame];
    if (bytes != expected.encode(input).bytes) throw Error("the GPU's bytes differ from the CPU's");
  }
}

/// Whole batches on one stream with nothing beside them, timed by events around each kernel.
void time_batches(const std::string& name, const DeviceClip& footage, Report& report) {
  h264::GpuPools pools(footage.device);
  const gpu::Stream stream(footage.device);
  std::deque<h264::GpuSequence> sequences;
  for (int camera = 0; camera < cameras; ++camera) sequences.emplace_back(live, pools);

  std::map<std::string, double> passes;
  double total = 0;
  std::deque<gpu::CudaEvent> events;
  const auto run = [&](std::span<const h264::GpuJob> jobs) {
    std::vector<const char*> names;
    const auto mark = [&](const char* pass) {
      if (events.size() == names.size()) events.emplace_back(footage.device);
      events[names.size()].record(stream);
      names.push_back(pass);
    };
    mark("");
    h264::queue_passes(jobs, stream, mark);
    stream.synchronize();
    for (std::size_t i = 1; i < names.size(); ++i) {
      const double share = 1e6 * to_seconds(events[i].since(events[i - 1])) / cameras / clip_frames;
      passes[jobs.front().keyframe ? "keyframes" : names[i]] += share;
      total += share;
    }
  };

  for (int frame = 0; frame < clip_frames; ++frame) {
    std::vector<int> unfinished(cameras);
    std::iota(unfinished.begin(), unfinished.end(), 0);
    while (!unfinished.empty()) {
      std::vector<h264::GpuJob> jobs(unfinished.size());
      std::ranges::transform(unfinished, jobs.begin(), [&](int camera) {
        return sequences[camera].prepare(footage.input(camera, frame), stream, false);
      });
      run(jobs);
      std::erase_if(unfinished,
                    [&](int camera) { return sequences[camera].collect().has_value(); });
    }
  }
  report.add({name + ": GPU time for a frame in a batch", total, "us"});
  for (const auto& [pass, time] : passes)
    report.add({fmt::format("{}:   of which {}", name, pass), time, "us"});
}

/// The frames a second of 16 cameras that submit as fast as they may, with staggered keyframes.
double service_rate(const DeviceClip& footage) {
  constexpr int frames = 2 * clip_frames;
  const auto play = [&](int camera) {
    const auto encoder = h264::make_gpu_encoder(live, footage.device);
    for (int frame = 0; frame < frames; ++frame) {
      encode_now(*encoder, footage.input(camera, frame, true));
    }
  };
  std::vector<std::future<void>> running(cameras);
  const auto start = Clock::now();
  for (int camera = 0; camera < cameras; ++camera) {
    running[camera] = std::async(std::launch::async, play, camera);
  }
  for (std::future<void>& camera : running) camera.get();
  return cameras * frames / to_seconds(Clock::now() - start);
}

/// Sorted milliseconds from `submit` to the access unit in the caller's hands.
struct Latencies {
  std::vector<double> inter, keyframes;
};

Latencies play_one_camera(const DeviceClip& footage) {
  const auto encoder = h264::make_gpu_encoder(live, footage.device);
  Latencies times;
  for (int frame = 0; frame < 2 * clip_frames; ++frame) {
    const auto start = Clock::now();
    const bool keyframe = encode_now(*encoder, footage.input(0, frame)).keyframe;
    (keyframe ? times.keyframes : times.inter).push_back(1e3 * to_seconds(Clock::now() - start));
  }
  std::ranges::sort(times.inter);
  std::ranges::sort(times.keyframes);
  return times;
}

/// The same while another camera encodes `pictures` in turn, as fast as it may.
Latencies play_beside(const DeviceClip& footage, std::span<const Picture> pictures,
                      bool keyframes) {
  const auto other = h264::make_gpu_encoder(live, footage.device);
  auto playing = std::async(std::launch::async, play_one_camera, std::cref(footage));
  for (int frame = 0; playing.wait_for(Duration{}) != std::future_status::ready; ++frame) {
    encode_now(*other, {pictures[frame % pictures.size()],
                        Duration(std::chrono::seconds(frame)) / fps, keyframes});
  }
  return playing.get();
}

void time_one_camera(const std::string& name, const DeviceClip& footage,
                     std::span<const Picture> noise, Report& report) {
  const auto add = [&](const char* what, const std::vector<double>& times) {
    report.add({fmt::format("{}: {}, median", name, what), times[times.size() / 2], "ms"});
    report.add({fmt::format("{}: {}, p99", name, what), times[times.size() * 99 / 100], "ms"});
  };
  const Latencies alone = play_one_camera(footage);
  add("one camera", alone.inter);
  add("its keyframes", alone.keyframes);
  add("beside keyframes", play_beside(footage, footage.pictures, true).inter);
  add("beside noise", play_beside(footage, noise, false).inter);
}

}  // namespace

void run_encode(const Options& options, Report& report) {
  std::vector<std::filesystem::path> videos{test::sample_footage()};
  videos.insert(videos.end(), options.footage.begin(), options.footage.end());
  const gpu::Stream stream(options.device);
  // It keeps the service and its buffers from one measurement to the next, as a daemon does.
  const auto idle_camera = h264::make_gpu_encoder(live, options.device);
  for (const std::filesystem::path& video : videos) {
    const std::string name = video.stem();
    if (!options.selects(name)) continue;
    BufferPool pool(gpu::device_allocator(options.device));
    std::vector<Picture> on_host;
    DeviceClip footage{options.device};
    for (const Frame& frame : test::footage_frames({video, full_hd, fps, 0, clip_frames})) {
      on_host.push_back(frame.picture);
      footage.pictures.push_back(
          gpu::copy_picture(frame.picture, pool, Memory::device, stream.get()));
    }
    BufferPool host_pool;
    std::vector<Picture> noise;
    for (const int seed : {1, 2}) {
      const Picture picture = noise_picture(host_pool, full_hd, seed);
      noise.push_back(gpu::copy_picture(picture, pool, Memory::device, stream.get()));
      stream.synchronize();
    }

    check_with_cpu(footage, on_host);
    time_batches(name, footage, report);
    service_rate(footage);
    report.add({name + ": 16 cameras",
                service_rate(footage),
                "frames/s",
                {"x264 ultrafast, all cores", x264_frames_per_second(on_host)},
                Better::higher});
    time_one_camera(name, footage, noise, report);
  }
}

}  // namespace cutwater::bench
