#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <semaphore>

#include "daemon/http/message.hpp"
#include "daemon/http/server.hpp"
#include "daemon/run/camera.hpp"
#include "daemon/system/placement.hpp"
#include "output/jpeg_encoder.hpp"

namespace cutwater::daemon {

/// Answers requests for `snapshot.jpg`, with one encoder for each device. Any thread may call it.
class Snapshots {
 public:
  Response answer(Camera& camera, const Request& request);

 private:
  std::string encode(const Picture& picture, Device device);

  /// Requests wait for a frame, and must leave threads for metrics and health checks.
  std::counting_semaphore<> places_{64};
  std::mutex mutex_;
  std::map<Device, std::unique_ptr<output::JpegEncoder>> encoders_;
};

}  // namespace cutwater::daemon
