#pragma once

#include <map>
#include <memory>

#include "daemon/http/message.hpp"
#include "daemon/http/routes/concurrency_limit.hpp"
#include "daemon/http/thread_pool.hpp"
#include "daemon/run/camera.hpp"
#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::daemon {

/// Which of the camera's pictures shows what an output sends, if any does.
std::optional<View> preview_of(const output::OutputSettings& output);

/// Answers `snapshot.jpg` and `stream.mjpeg` with pictures that have passed every stage. It must
/// outlive its responses. For the server's thread alone.
class Previews {
 public:
  HttpResponse snapshot(std::shared_ptr<Camera> camera, const HttpRequest& request);
  HttpResponse stream(std::shared_ptr<Camera> camera, const HttpRequest& request);

 private:
  class JpegSource;

  /// All previews on one device share an encoder and its thread, which bounds their cost.
  struct SharedEncoder {
    std::unique_ptr<output::JpegEncoder> jpeg;  ///< Opened on first use.
    ThreadPool thread{"http-jpeg", 1};
  };

  ConcurrencyLimit snapshots_{64};
  ConcurrencyLimit streams_{32};
  std::map<Device, SharedEncoder> encoders_;
};

}  // namespace cutwater::daemon
