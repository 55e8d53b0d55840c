#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "daemon/http/message.hpp"
#include "daemon/http/places.hpp"
#include "daemon/run/camera.hpp"
#include "output/encode/jpeg_encoder.hpp"

namespace cutwater::daemon {

/// Answers `snapshot.jpg` and `stream.mjpeg` with pictures that have passed every stage. A device
/// has one encoder for all of them, which bounds their cost. It must outlive its answers. Any
/// thread may call it.
class Previews {
 public:
  Response snapshot(Camera& camera, const Request& request);
  Response stream(std::shared_ptr<Camera> camera, const Request& request);

 private:
  struct Wish;

  struct Encoder {
    std::mutex mutex;
    std::unique_ptr<output::JpegEncoder> jpeg;
  };

  std::optional<std::string> next_jpeg(Camera& camera, const Wish& wish, Duration timeout);
  Encoder& encoder_on(Device device);

  Places snapshots_{64};
  Places streams_{32};
  std::mutex mutex_;
  std::map<Device, Encoder> encoders_;
};

}  // namespace cutwater::daemon
