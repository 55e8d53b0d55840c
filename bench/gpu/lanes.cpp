#include <algorithm>
#include <array>
#include <deque>
#include <thread>

#include "bench/pictures.hpp"
#include "bench/sections.hpp"
#include "core/base/error.hpp"
#include "gpu/processor.hpp"
#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/memory.hpp"

namespace cutwater::bench {
namespace {

constexpr int cameras = 16;
constexpr int frames_per_round = 64;
/// The median leaves out those in which the pools grow.
constexpr int rounds = 5;

/// Submits one picture over and over, and has every result downloaded.
class RepeatFeeder final : private ResultSink {
 public:
  RepeatFeeder(Processor& processor, const Stages& stages, Picture picture)
      : picture_(std::move(picture)), channel_(processor.open(stages, WhenFull::wait, *this)) {}

  void play(int frames) {
    for (int i = 0; i < frames; ++i) channel_->submit({.picture = picture_});
    channel_->flush();
  }

  void check(const Stages& stages, int frames) const {
    if (results_ != frames) throw Error("frames were lost: " + error_);
    require_same(last_, on_cpu(stages, picture_));
  }

 private:
  Wanted wanted() const override {
    Wanted wanted;
    wanted(View::picture, Memory::host) = true;
    return wanted;
  }

  void on_result(const Result& result) override {
    last_ = *result.pictures(View::picture, Memory::host);
    ++results_;
  }

  void on_dropped(DropReason /*reason*/) override {}
  void on_error(std::string_view message) override { error_ = message; }
  void on_stage_time(std::string_view /*stage*/, Duration /*duration*/) override {}

  Picture picture_;
  Picture last_;
  int results_ = 0;
  std::string error_;
  std::unique_ptr<Channel> channel_;
};

enum class HostMemory { pageable, pinned };

double frames_per_second(int device, int lanes, HostMemory memory) {
  const Stages stages = stages_from("[median, gaussian]");
  const auto processor = gpu::make_processor(device, lanes);
  BufferPool pool(memory == HostMemory::pinned ? processor->host_allocator() : allocate_host);
  std::deque<RepeatFeeder> all;
  for (int i = 0; i < cameras; ++i)
    all.emplace_back(*processor, stages, noise_picture(pool, full_hd, i));

  std::array<double, rounds> seconds{};
  for (double& elapsed : seconds) {
    const auto start = Clock::now();
    std::deque<std::jthread> players;
    for (RepeatFeeder& camera : all)
      players.emplace_back(&RepeatFeeder::play, &camera, frames_per_round);
    players.clear();
    elapsed = std::chrono::duration<double>(Clock::now() - start).count();
  }

  for (const RepeatFeeder& camera : all) camera.check(stages, rounds * frames_per_round);
  std::ranges::sort(seconds);
  return cameras * frames_per_round / seconds[rounds / 2];
}

/// What the link to the GPU allows: whole frames copied both ways at once, and nothing else.
double bare_copies_per_second(int device) {
  constexpr int copies = 1000;
  constexpr Size frame{full_hd.width, full_hd.height * 3 / 2};
  BufferPool host(gpu::pinned_allocator(device));
  BufferPool card(gpu::device_allocator(device));
  const auto plane = [&](BufferPool& pool) { return pool.grid<std::uint8_t>(frame); };
  std::vector<OwnedPlane> on_host(2UL * cameras);
  for (OwnedPlane& buffer : on_host) buffer = plane(host);
  const OwnedPlane in = plane(card), out = plane(card);
  const gpu::Stream up(device), down(device);
  const auto start = Clock::now();
  for (int i = 0; i < copies; ++i) {
    gpu::copy_plane(on_host[i % cameras], in, up.get());
    gpu::copy_plane(out, on_host[cameras + i % cameras], down.get());
  }
  up.synchronize();
  down.synchronize();
  return copies / to_seconds(Clock::now() - start);
}

}  // namespace

void run_lanes(const Options& options, Report& report) {
  const Peer plain{"one lane, pageable",
                   frames_per_second(options.device, 1, HostMemory::pageable)};
  const auto measure = [&](const std::string& name, int lanes, HostMemory memory) {
    if (!options.selects(name)) return;
    report.add({name, frames_per_second(options.device, lanes, memory), "frames/s", plain,
                Better::higher});
  };
  measure("one lane, pinned", 1, HostMemory::pinned);
  measure("the daemon's lanes, pinned", gpu::default_lanes, HostMemory::pinned);
  report.add(
      {"bare copies, both ways at once", bare_copies_per_second(options.device), "frames/s"});
}

}  // namespace cutwater::bench
