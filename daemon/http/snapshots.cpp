#include "daemon/http/snapshots.hpp"

namespace cutwater::daemon {
namespace {

constexpr Duration longest_wait = std::chrono::seconds(10);

}  // namespace

Response Snapshots::answer(Camera& camera, const Request& request) {
  const auto asked = request.query.find("view");
  const std::string name = asked == request.query.end() ? "picture" : asked->second;
  if (name != "picture" && name != "mask") return {400, "view must be picture or mask\n"};
  const View view = name == "mask" ? View::mask : View::picture;
  if (view == View::mask && !makes_mask(camera.settings()->stages)) {
    return {400, "this camera has no graphcut stage, and so no mask\n"};
  }
  if (const auto state = camera.status().state; state != Connection::State::up) {
    return unavailable(fmt::format("the camera's state is {}", to_string(state)));
  }

  if (!places_.try_acquire()) return unavailable("too many snapshots at once");
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> place(
      &places_, [](auto* places) { places->release(); });
  const Device device = camera.processor().cuda_device();
  const auto picture = camera.tap().next(view, output::JpegEncoder::memory(device), longest_wait);
  if (!picture) return unavailable("no frame came in time");
  return {200, encode(*picture, device), "image/jpeg"};
}

std::string Snapshots::encode(const Picture& picture, Device device) {
  const std::lock_guard lock(mutex_);
  auto& encoder = encoders_[device];
  if (!encoder) encoder = output::JpegEncoder::open(device);
  return encoder->encode(picture, {});
}

}  // namespace cutwater::daemon
