#include "tests/output/rig.hpp"

#include <algorithm>
#include <csignal>
#include <random>

#include "core/base/error.hpp"
#include "core/settings/setting.hpp"

namespace cutwater::test {
namespace {

// As in the daemon, a peer that hangs up must fail a write, not end the process.
[[maybe_unused]] const auto previous_handler = std::signal(SIGPIPE, SIG_IGN);

Picture blank(Size size) {
  BufferPool pool;
  return Picture{}.blank_like(pool, size);
}

}  // namespace

Picture flat_picture(Size size, int y, int cb, int cr) {
  const Picture picture = blank(size);
  for (const auto& [plane, value] :
       {std::pair(picture.y, y), std::pair(picture.cb, cb), std::pair(picture.cr, cr)}) {
    std::fill_n(plane.data, plane.stride * plane.height, value);
  }
  return picture;
}

Picture noise_picture(Size size, unsigned seed) {
  const Picture picture = blank(size);
  std::minstd_rand random(seed + 1);
  for (const OwnedPlane& plane : {picture.y, picture.cb, picture.cr}) {
    std::generate_n(plane.data, plane.stride * plane.height, [&] { return random() >> 8; });
  }
  return picture;
}

Result result_of(const Picture& picture, int index) {
  Result result{.timing = {index * frame_interval, {fps, 1}, Clock::now(), WallClock::now()}};
  result.pictures(View::picture, picture.memory) = picture;
  result.pictures(View::mask, picture.memory) = picture;
  return result;
}

output::CameraOutline lobby_with(const std::string& stages) {
  return {"lobby",
          read_stages(Setting::parse(stages, "test").items()),
          {{.name = "door"}, {.name = "yard"}}};
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return {};
}

OutputRig::OutputRig(const std::string& yaml, output::RtspServer* server,
                     std::optional<int> cuda_device) {
  outputs.emplace("lobby", output::OutputsReader().read(Setting::parse(yaml, "test"), lobby_with()),
                  output::OutputDevice{cuda_device}, server, tally);
}

void OutputRig::send(int count, const Scene& scene) {
  for (int i = 0; i < count; ++i, ++index_) {
    const int before = tally.encoded;
    outputs->on_result(result_of(scene(index_), index_));
    for (const auto deadline = Clock::now() + patience; tally.encoded == before;) {
      if (Clock::now() > deadline) throw Error("a frame was not encoded: " + tally.last_error());
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
}

void OutputRig::play(const Scene& scene) {
  player_ = {};
  player_ = std::jthread([this, scene](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++index_) {
      outputs->on_result(result_of(scene(index_), index_));
      std::this_thread::sleep_for(frame_interval);
    }
  });
}

void OutputRig::go_down() {
  player_ = {};
  outputs->on_camera_down();
}

void OutputRig::close() {
  player_ = {};
  outputs.reset();
}

TestCertificate make_certificate(const TempFolder& folder, const std::string& name) {
  TestCertificate made{folder / (name + ".crt"), folder / (name + ".key")};
  output_of({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-days", "2", "-subj", "/CN=127.0.0.1", "-addext",
             "subjectAltName=IP:127.0.0.1", "-keyout", made.key, "-out", made.file});
  return made;
}

}  // namespace cutwater::test
