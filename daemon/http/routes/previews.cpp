#include "daemon/http/routes/previews.hpp"

#include "core/settings/text.hpp"

namespace cutwater::daemon {
namespace {

constexpr std::chrono::seconds snapshot_timeout{10};

struct PreviewQuery {
  static constexpr int least_side = 16;

  explicit PreviewQuery(const HttpRequest& request) {
    const std::string name = request.parameter("view").value_or("picture");
    if (name == "picture" || name == "mask") view = name == "mask" ? View::mask : View::picture;
    if (const auto side = request.parameter("max_side")) {
      max_side = parse_integer(*side, least_side, max_picture_side);
    }
  }

  std::optional<HttpResponse> refusal(const Camera& camera) const {
    if (!view) return HttpResponse{400, "view must be picture or mask\n"};
    if (!max_side) {
      return HttpResponse{
          400, fmt::format("max_side must be from {} to {}\n", least_side, max_picture_side)};
    }
    if (lacks_mask(camera)) {
      return HttpResponse{400, "this camera has no graphcut stage, and so no mask\n"};
    }
    if (const auto state = camera.status().state; state != SourceMonitor::State::up) {
      return unavailable(fmt::format("the camera's state is {}", to_string(state)));
    }
    return std::nullopt;
  }

  bool lacks_mask(const Camera& camera) const {
    return view == View::mask && !makes_mask(camera.settings()->stages);
  }

  std::optional<View> view;  ///< None if the parameter is wrong, as with the next.
  std::optional<int> max_side = max_picture_side;
};

}  // namespace

/// A camera's pictures for one client. For the encoder's thread.
class Previews::JpegSource {
 public:
  JpegSource(std::shared_ptr<Camera> camera, const PreviewQuery& query, SharedEncoder& encoder,
             const HttpRequest& request)
      : camera_(std::move(camera)), query_(query), encoder_(encoder), wake_(request.wake) {}

  bool has_ended() const { return camera_->tap().closed() || query_.lacks_mask(*camera_); }

  /// The camera's next picture. Until that has come it returns none, and then it wakes the request.
  std::optional<std::string> poll() {
    const Device device = camera_->device();
    if (!order_) {
      order_ = camera_->tap().order(*query_.view, output::JpegEncoder::memory(device), wake_);
    }
    const auto picture = camera_->tap().picture_for(*order_);
    if (!picture) return std::nullopt;
    order_.reset();
    if (!encoder_.jpeg) encoder_.jpeg = output::JpegEncoder::open(device);
    return encoder_.jpeg->encode(*picture, {.max_side = *query_.max_side});
  }

 private:
  std::shared_ptr<Camera> camera_;
  PreviewQuery query_;
  SharedEncoder& encoder_;
  std::function<void()> wake_;
  std::shared_ptr<PictureTap::Order> order_;
};

HttpResponse Previews::snapshot(std::shared_ptr<Camera> camera, const HttpRequest& request) {
  const PreviewQuery query(request);
  if (auto refusal = query.refusal(*camera)) return *refusal;
  auto permit = snapshots_.try_acquire();
  if (!permit) return unavailable("too many snapshots at once");

  SharedEncoder& encoder = encoders_[camera->device()];
  auto answer = [source = JpegSource(std::move(camera), query, encoder, request),
                 deadline = Clock::now() + snapshot_timeout,
                 permit = std::move(permit)]() mutable -> std::optional<HttpResponse> {
    if (auto jpeg = source.poll()) return HttpResponse{200, std::move(*jpeg), "image/jpeg"};
    if (source.has_ended() || Clock::now() >= deadline) return unavailable("no frame came in time");
    return std::nullopt;
  };
  return run_on(encoder.thread, std::move(answer));
}

HttpResponse Previews::stream(std::shared_ptr<Camera> camera, const HttpRequest& request) {
  const PreviewQuery query(request);
  if (auto refusal = query.refusal(*camera)) return *refusal;
  auto permit = streams_.try_acquire();
  if (!permit) return unavailable("too many streams at once");

  SharedEncoder& encoder = encoders_[camera->device()];
  auto next_part = [source = JpegSource(std::move(camera), query, encoder, request),
                    permit = std::move(permit)]() mutable -> std::optional<HttpBody> {
    if (source.has_ended()) return std::nullopt;
    const auto jpeg = source.poll();
    if (!jpeg) return HttpBody();
    // Browsers show a part once they have the boundary after it.
    return fmt::format("Content-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n--frame\r\n",
                       jpeg->size(), *jpeg);
  };
  return {.body = "--frame\r\n",
          .content_type = "multipart/x-mixed-replace; boundary=frame",
          .stream = std::move(next_part),
          .pool = &encoder.thread};
}

}  // namespace cutwater::daemon
