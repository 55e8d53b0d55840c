#include "tests/output/packet_camera.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/settings/setting.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;

constexpr Duration sound_packet = 40ms;
constexpr int sample_rate = 8000;

std::string sound_bytes(bool beeps) {
  std::string bytes(sample_rate * sound_packet / 1s, '\xff');
  for (std::size_t i = 0; beeps && i < bytes.size(); ++i) bytes[i] = i % 8 < 4 ? '\x10' : '\x90';
  return bytes;
}

std::shared_ptr<const StreamFormat> format_of(const Clip& clip) {
  if (clip.codec == Codec::mjpeg)
    return std::make_shared<StreamFormat>(StreamFormat{.codec = CodecId::mjpeg, .size = clip.size});
  // FFmpeg picks the parameter sets out of the first frame.
  return std::make_shared<StreamFormat>(
      StreamFormat{.codec = clip.codec == Codec::h264 ? CodecId::h264 : CodecId::hevc,
                   .size = clip.size,
                   .headers = clip.packets.front().bytes});
}

/// The number after each `key` in a log.
std::vector<double> values_of(const std::string& key, const std::string& log) {
  std::vector<double> values;
  for (auto at = log.find(key); at != std::string::npos; at = log.find(key, at + 1))
    values.push_back(std::stod(log.substr(at + key.size(), 20)));
  return values;
}

}  // namespace

Footage numbered_with_keyframes(int interval, Codec codec) {
  Footage footage = numbered_footage();
  footage.codec = codec;
  footage.keyframe_interval = interval;
  return footage;
}

PacketCamera::PacketCamera(const std::string& yaml, const Footage& footage, bool hides)
    : clip_(Clip::make(footage)),
      keyframe_interval_(footage.codec == Codec::mjpeg ? 1 : footage.keyframe_interval),
      hides_(hides),
      video_(format_of(*clip_)),
      audio_(std::make_shared<StreamFormat>(
          StreamFormat{.codec = CodecId::mulaw, .sample_rate = sample_rate, .channels = 1})) {
  outputs.emplace("lobby", read(yaml), output::OutputDevice{}, nullptr, tally);
  outputs->on_audio_format(audio_);
}

std::vector<output::OutputSettings> PacketCamera::read(const std::string& yaml) const {
  return output::OutputsReader().read(Setting::parse(yaml, "test"),
                                      lobby_with(hides_ ? "[graphcut, redact]" : "[graphcut]"));
}

void PacketCamera::send(int count) {
  for (int i = 0; i < count; ++i) {
    const int goal = tally.sent + static_cast<int>(outputs->status().size());
    send_unpaced();
    for (const auto deadline = Clock::now() + patience; tally.sent < goal;) {
      if (Clock::now() > deadline) throw Error("a frame was not sent: " + tally.last_error());
      std::this_thread::sleep_for(100us);
    }
  }
}

void PacketCamera::send_unpaced() {
  const Duration time = index_ * interval;
  send_sound_until(time);
  outputs->on_packet({.format = video_,
                      .payload = Payload(clip_->packets[index_ % clip_->packets.size()].bytes),
                      .pts = time,
                      .dts = time,
                      .keyframe = index_ % keyframe_interval_ == 0,
                      .arrived = Clock::now()});
  Result result = result_of(flat_picture({32, 32}, level_of(index_)), index_);
  result.timing.time = time;
  outputs->on_result(result);
  ++index_;
}

void PacketCamera::send_sound_until(Duration end) {
  const Duration drift = sound_packet * sound_ppm / 1'000'000;
  for (; sound_time_ + sound_packet <= end; sound_time_ += sound_packet - drift) {
    // A source lets its sound run on until it is 30 ms from the picture.
    sound_error_ = sound_error_ > 30ms ? 0ms : sound_error_ + drift;
    if (!sends_sound) continue;
    const bool beeps = (sound_time_ + sound_packet / 2) % (40 * interval) < 3 * sound_packet;
    outputs->on_packet({.track = Track::audio,
                        .format = audio_,
                        .payload = Payload(sound_bytes(beeps)),
                        .pts = sound_time_ + sound_error_,
                        .dts = sound_time_ + sound_error_,
                        .duration = sound_packet,
                        .arrived = Clock::now()});
  }
}

void PacketCamera::go_down(int frames) {
  outputs->on_camera_down();
  stall(frames);
}

void PacketCamera::stall(int frames) {
  index_ += frames;
  sound_time_ = index_ * interval;
}

void PacketCamera::stop_all_but(const std::string& yaml) {
  outputs->stop_all_but(read(yaml));
  outputs->wait_for_stopped();
}

void PacketCamera::start(const std::string& yaml) { outputs->start(read(yaml), nullptr); }

std::vector<double> beep_delays(const std::filesystem::path& file) {
  const std::string log =
      run({"ffmpeg", "-copyts", "-i", file, "-vf", "blackdetect=d=0:pix_th=0.21", "-af",
           "aresample=async=1:min_hard_comp=0.01,silencedetect=d=0.3:n=0.1", "-f", "null", "-"})
          .errors;
  const std::vector<double> frames = values_of("black_start:", log);
  std::vector<double> beeps = values_of("silence_end:", log);
  if (!beeps.empty()) beeps.pop_back();  // The end of the file ends a silence too.
  for (double& beep : beeps) {
    const auto nearest =
        std::ranges::min_element(frames, {}, [&](double frame) { return std::abs(beep - frame); });
    beep -= nearest != frames.end() ? *nearest : NAN;
  }
  return beeps;
}

}  // namespace cutwater::test
