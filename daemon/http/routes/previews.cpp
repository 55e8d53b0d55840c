#include "daemon/http/routes/previews.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "daemon/http/routes/query.hpp"

namespace cutwater::daemon {
namespace {

constexpr std::chrono::seconds snapshot_timeout{10};
constexpr int least_side = 16;

View view_asked_for(const HttpRequest& request, const CameraSettings& camera) {
  const auto view = request.parameter("view");
  if (const auto name = request.parameter("output")) {
    if (view) throw UsageError("give view or output, not both");
    const auto output = std::ranges::find(camera.outputs, *name, &output::OutputSettings::name);
    if (output == camera.outputs.end()) throw UsageError("this camera has no output of that name");
    if (const auto preview = preview_of(*output)) return *preview;
    throw UsageError("that output has no preview");
  }
  if (view.value_or("picture") == "picture") return View::picture;
  if (view != "mask") throw UsageError("view must be picture or mask");
  if (!makes_mask(camera.stages))
    throw UsageError("this camera has no graphcut stage, and so no mask");
  return View::mask;
}

struct PreviewQuery {
  /// Throws a UsageError for a bad parameter.
  PreviewQuery(const HttpRequest& request, const Camera& camera)
      : view(view_asked_for(request, *camera.settings())),
        max_side(integer_parameter(request, "max_side", least_side, max_picture_side)
                     .value_or(max_picture_side)) {}

  bool lacks_mask(const Camera& camera) const {
    return view == View::mask && !makes_mask(camera.settings()->stages);
  }

  View view;
  int max_side;
};

std::optional<HttpResponse> refusal_unless_up(const Camera& camera) {
  const auto state = camera.status().state;
  if (state == SourceMonitor::State::up) return std::nullopt;
  return unavailable(fmt::format("the camera's state is {}", to_string(state)));
}

}  // namespace

std::optional<View> preview_of(const output::OutputSettings& output) {
  // Previews show the camera's stages, and must not pass for an output that shows something else.
  if (output.encoding.source || !output.branch.stages.empty()) return std::nullopt;
  return output.encoding.view;
}

/// A camera's pictures for one client. For the encoder's thread.
class Previews::JpegSource {
 public:
  JpegSource(std::shared_ptr<Camera> camera, const PreviewQuery& query, SharedEncoder& encoder,
             const HttpRequest& request)
      : camera_(std::move(camera)), query_(query), encoder_(encoder), wake_(request.wake) {}

  bool has_ended() const { return camera_->tap().closed() || query_.lacks_mask(*camera_); }

  /// The next picture as a JPEG, or none if it has not come yet. Its arrival wakes the request.
  std::optional<std::string> poll() {
    const Device device = camera_->device();
    if (!order_) {
      order_ = camera_->tap().order(query_.view, output::JpegEncoder::memory(device), wake_);
    }
    const auto picture = camera_->tap().picture_for(*order_);
    if (!picture) return std::nullopt;
    order_.reset();
    if (!encoder_.jpeg) encoder_.jpeg = output::JpegEncoder::open(device);
    return encoder_.jpeg->encode(*picture, {.max_side = query_.max_side});
  }

 private:
  std::shared_ptr<Camera> camera_;
  PreviewQuery query_;
  SharedEncoder& encoder_;
  std::function<void()> wake_;
  std::shared_ptr<PictureTap::Order> order_;
};

HttpResponse Previews::snapshot(std::shared_ptr<Camera> camera, const HttpRequest& request) {
  const PreviewQuery query(request, *camera);
  if (auto refusal = refusal_unless_up(*camera)) return *refusal;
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
  const PreviewQuery query(request, *camera);
  if (auto refusal = refusal_unless_up(*camera)) return *refusal;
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
