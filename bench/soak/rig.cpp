#include "bench/soak/rig.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/core.h>

#include "core/base/error.hpp"

namespace cutwater::bench {
namespace {

std::shared_ptr<const test::Clip> small_clip(test::Codec codec) {
  return test::Clip::make(
      {.codec = codec, .size = {320, 240}, .frames = 25, .keyframe_interval = 25});
}

}  // namespace

SoakRig::SoakRig(const SoakPlan& plan, const std::string& settings) {
  const std::array clips{small_clip(test::Codec::h264), small_clip(test::Codec::mjpeg)};
  std::string config = fmt::format(
      "device: {}\nhttp: {{listen: 127.0.0.1:{}}}\nrtsp: {{listen: 127.0.0.1:{}}}\n"
      "defaults: {{{}}}\ncameras:\n",
      plan.device, http_port_, rtsp_port_, settings);
  for (int i = 0; i < plan.cameras; ++i) {
    config += fmt::format(
        "  c{}: {{source: '{}', transport: {}, decoder: {}, outputs: [rtsp: {{codec: {}}}]}}\n", i,
        cameras.emplace_back(clips.at(i % 2)).url(), i / 2 % 2 == 0 ? "tcp" : "udp",
        i % 3 == 0 ? "auto" : "software", i % 5 == 0 ? "mjpeg" : "h264");
  }
  daemon_.emplace(
      test::Command{plan.program, "run", "--config", folder_.write("soak.yaml", config)});
  play(1);
}

Scrape SoakRig::scrape() {
  if (!daemon_->running()) throw Error("the daemon has ended:\n" + daemon_->errors());
  return Scrape::fetch(http_port_);
}

std::vector<double> SoakRig::frames_processed() {
  auto by_name = scrape().by("cutwater_frames_processed_total", "camera");
  std::vector<double> frames(cameras.size());
  for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = by_name[fmt::format("c{}", i)];
  return frames;
}

void SoakRig::play(int frames) {
  const std::vector<double> before = frames_processed();
  const auto played = [&](double now, double earlier) { return now >= earlier + frames; };
  if (!test::wait_until([&] { return std::ranges::equal(frames_processed(), before, played); })) {
    throw Error("a camera does not play:\n" + daemon_->errors());
  }
}

void SoakRig::stop() {
  daemon_->signal(SIGTERM);
  if (daemon_->wait() != 0) throw Error("the daemon did not stop cleanly:\n" + daemon_->errors());
}

std::string SoakRig::stream_url(int camera) const {
  return fmt::format("rtsp://127.0.0.1:{}/c{}", rtsp_port_, camera);
}

}  // namespace cutwater::bench
