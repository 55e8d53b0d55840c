#pragma once

#include <atomic>
#include <mutex>

#include <gst/rtsp-server/rtsp-server.h>

#include "tests/support/test_camera.hpp"

namespace cutwater::test {

/// What a camera shares with its server's threads, which may outlive it by a moment.
struct TestCamera::State {
  struct Content {
    std::shared_ptr<const Clip> clip;
    Faults faults;
  };

  Content current() const {
    const std::lock_guard lock(mutex);
    return content;
  }

  CameraOptions options;
  mutable std::mutex mutex;
  Content content;
  std::atomic<int> connections = 0;
  std::atomic<int> failed_logins = 0;
  std::atomic<long> frames_sent = 0;
};

/// The launch line of a pipeline that `feed` can play this clip into.
std::string feed_description(const Clip& clip, const CameraOptions& options);

/// Plays the camera's clip into one client's media, for as long as that lives.
void feed(GstRTSPMedia* media, std::shared_ptr<TestCamera::State> camera);

}  // namespace cutwater::test
