#pragma once

#include <functional>
#include <map>
#include <memory>

#include "daemon/http/message.hpp"
#include "daemon/http/routes/concurrency_limit.hpp"
#include "daemon/http/thread_pool.hpp"
#include "daemon/run/camera.hpp"
#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::daemon {

/// Answers `snapshot.jpg` and `stream.mjpeg` with the pictures that have passed the camera's
/// stages, or with those of an output that the request names. It must outlive its responses. For
/// the server's thread alone.
class Previews {
 public:
  /// `has_login` says, on any thread, whether the config has a main login now. Requests must have
  /// passed it. Without one, no `unredacted` output is shown.
  explicit Previews(std::function<bool()> has_login) : has_login_(std::move(has_login)) {}

  HttpResponse snapshot(std::shared_ptr<Camera> camera, const HttpRequest& request);
  HttpResponse stream(std::shared_ptr<Camera> camera, const HttpRequest& request);

 private:
  class JpegSource;

  /// All previews on one device share an encoder and its thread, which bounds their cost.
  struct SharedEncoder {
    std::unique_ptr<output::JpegEncoder> jpeg;  ///< Opened on first use.
    ThreadPool thread{"http-jpeg", 1};
  };

  const std::function<bool()> has_login_;
  ConcurrencyLimit snapshots_{64};
  ConcurrencyLimit streams_{32};
  std::map<Device, SharedEncoder> encoders_;
};

}  // namespace cutwater::daemon
