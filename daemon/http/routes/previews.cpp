#include "daemon/http/routes/previews.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "daemon/http/routes/query.hpp"

namespace cutwater::daemon {
namespace {

constexpr std::chrono::seconds snapshot_timeout{10};
constexpr int least_side = 16;

std::optional<output::OutputSettings> output_asked_for(const HttpRequest& request,
                                                       const CameraSettings& camera) {
  const auto name = request.parameter("output");
  if (!name) return std::nullopt;
  if (request.parameter("view")) throw UsageError("give view or output, not both");
  const auto output = std::ranges::find(camera.outputs, *name, &output::OutputSettings::name);
  if (output == camera.outputs.end()) throw UsageError("this camera has no output of that name");
  return *output;
}

View view_asked_for(const HttpRequest& request, const CameraSettings& camera) {
  const auto view = request.parameter("view");
  if (view.value_or("picture") == "picture") return View::picture;
  if (view != "mask") throw UsageError("view must be picture or mask");
  if (!makes_mask(camera.stages))
    throw UsageError("this camera has no graphcut stage, and so no mask");
  return View::mask;
}

}  // namespace

/// The pictures that one request asks for. Only the encoder's thread may poll it.
class Previews::JpegSource {
 public:
  /// Throws a UsageError for a bad parameter.
  JpegSource(Previews& previews, std::shared_ptr<Camera> camera, const HttpRequest& request)
      : has_login_(previews.has_login_),
        encoder_(previews.encoders_[camera->device()]),
        camera_(std::move(camera)),
        output_(output_asked_for(request, *camera_->settings())),
        output_tap_(output_ ? camera_->tap_of(*output_) : nullptr),
        view_(output_ ? output_->encoding.view : view_asked_for(request, *camera_->settings())),
        max_side_(integer_parameter(request, "max_side", least_side, max_picture_side)
                      .value_or(max_picture_side)),
        wake_(request.wake) {}

  ThreadPool& thread() const { return encoder_.thread; }

  std::optional<HttpResponse> refusal() const {
    if (lacks_login()) {
      return {{403, "an unredacted picture is served only to the main login; set up `auth`\n"}};
    }
    if (output_ && !output_tap_) return unavailable("that output is being changed");
    const auto state = camera_->status().state;
    if (state == SourceMonitor::State::up) return std::nullopt;
    return unavailable(fmt::format("the camera's state is {}", to_string(state)));
  }

  /// Whether a reload, or the camera's removal, has taken away what was asked for.
  bool has_ended() const {
    if (camera_->tap().closed() || lacks_login()) return true;
    if (output_) return camera_->tap_of(*output_) != output_tap_;
    return view_ == View::mask && !makes_mask(camera_->settings()->stages);
  }

  /// The next picture as a JPEG, or none if it has not come yet. Its arrival wakes the request.
  std::optional<std::string> poll() {
    const Device device = camera_->device();
    PictureTap& tap = output_tap_ ? *output_tap_ : camera_->tap();
    if (!picture_request_)
      picture_request_ = tap.request(view_, output::JpegEncoder::memory(device), wake_);
    const auto picture = tap.picture_for(*picture_request_);
    // In this order, so that no picture is sent that was taken after the end.
    if (!picture || has_ended()) return std::nullopt;
    picture_request_.reset();
    if (!encoder_.jpeg) encoder_.jpeg = output::JpegEncoder::open(device);
    return encoder_.jpeg->encode(*picture, {.max_side = max_side_});
  }

 private:
  bool lacks_login() const { return output_ && output_->unredacted && !has_login_(); }

  const std::function<bool()>& has_login_;
  SharedEncoder& encoder_;
  std::shared_ptr<Camera> camera_;
  std::optional<output::OutputSettings> output_;
  std::shared_ptr<PictureTap> output_tap_;
  View view_;
  int max_side_;
  std::function<void()> wake_;
  std::shared_ptr<PictureTap::Request> picture_request_;
};

HttpResponse Previews::snapshot(std::shared_ptr<Camera> camera, const HttpRequest& request) {
  JpegSource source(*this, std::move(camera), request);
  if (auto refusal = source.refusal()) return *refusal;
  auto permit = snapshots_.try_acquire();
  if (!permit) return unavailable("too many snapshots at once");

  ThreadPool& thread = source.thread();
  auto answer = [source = std::move(source), deadline = Clock::now() + snapshot_timeout,
                 permit = std::move(permit)]() mutable -> std::optional<HttpResponse> {
    if (auto jpeg = source.poll()) return HttpResponse{200, std::move(*jpeg), "image/jpeg"};
    if (source.has_ended() || Clock::now() >= deadline) return unavailable("no frame came in time");
    return std::nullopt;
  };
  return run_on(thread, std::move(answer));
}

HttpResponse Previews::stream(std::shared_ptr<Camera> camera, const HttpRequest& request) {
  JpegSource source(*this, std::move(camera), request);
  if (auto refusal = source.refusal()) return *refusal;
  auto permit = streams_.try_acquire();
  if (!permit) return unavailable("too many streams at once");

  ThreadPool& thread = source.thread();
  auto next_part = [source = std::move(source),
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
          .pool = &thread};
}

}  // namespace cutwater::daemon
