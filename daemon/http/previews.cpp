#include "daemon/http/previews.hpp"

#include "core/settings/text.hpp"

namespace cutwater::daemon {

using namespace std::chrono_literals;

/// What a request's query asks for.
struct Previews::Wish {
  static constexpr int least_side = 16;

  explicit Wish(const Request& request) {
    const std::string name = request.parameter("view").value_or("picture");
    if (name == "picture" || name == "mask") view = name == "mask" ? View::mask : View::picture;
    if (const auto side = request.parameter("max_side")) {
      max_side = parse_integer(*side, least_side, max_picture_side);
    }
  }

  std::optional<Response> refusal(const Camera& camera) const {
    if (!view) return Response{400, "view must be picture or mask\n"};
    if (!max_side) {
      return Response{
          400, fmt::format("max_side must be from {} to {}\n", least_side, max_picture_side)};
    }
    if (lacks_mask(camera))
      return Response{400, "this camera has no graphcut stage, and so no mask\n"};
    if (const auto state = camera.status().state; state != SourceMonitor::State::up) {
      return unavailable(fmt::format("the camera's state is {}", to_string(state)));
    }
    return std::nullopt;
  }

  bool lacks_mask(const Camera& camera) const {
    return view == View::mask && !makes_mask(camera.settings()->stages);
  }

  std::optional<View> view;
  std::optional<int> max_side = max_picture_side;
};

Response Previews::snapshot(Camera& camera, const Request& request) {
  const Wish wish(request);
  if (auto refusal = wish.refusal(camera)) return *refusal;
  const auto place = snapshots_.take();
  if (!place) return unavailable("too many snapshots at once");
  auto jpeg = next_jpeg(camera, wish, 10s);
  return jpeg ? Response{200, std::move(*jpeg), "image/jpeg"}
              : unavailable("no frame came in time");
}

Response Previews::stream(std::shared_ptr<Camera> camera, const Request& request) {
  const Wish wish(request);
  if (auto refusal = wish.refusal(*camera)) return *refusal;
  auto place = streams_.take();
  if (!place) return unavailable("too many streams at once");
  auto next_part = [this, wish, camera = std::move(camera),
                    place = std::move(place)]() -> std::optional<std::string> {
    if (camera->tap().closed() || wish.lacks_mask(*camera)) return std::nullopt;
    const auto jpeg = next_jpeg(*camera, wish, 1s);
    if (!jpeg) return "";
    // Browsers show a part once they have the boundary after it.
    return fmt::format("Content-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n--frame\r\n",
                       jpeg->size(), *jpeg);
  };
  return {.body = "--frame\r\n",
          .content_type = "multipart/x-mixed-replace; boundary=frame",
          .stream = std::move(next_part)};
}

std::optional<std::string> Previews::next_jpeg(Camera& camera, const Wish& wish, Duration timeout) {
  const Device device = camera.device();
  const auto picture = camera.tap().next(*wish.view, output::JpegEncoder::memory(device), timeout);
  if (!picture) return std::nullopt;
  Encoder& encoder = encoder_on(device);
  const std::lock_guard lock(encoder.mutex);
  if (!encoder.jpeg) encoder.jpeg = output::JpegEncoder::open(device);
  return encoder.jpeg->encode(*picture, {.max_side = *wish.max_side});
}

Previews::Encoder& Previews::encoder_on(Device device) {
  const std::lock_guard lock(mutex_);
  return encoders_[device];
}

}  // namespace cutwater::daemon
