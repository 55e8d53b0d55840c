#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/load/scrape.hpp"
#include "tests/support/port.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::bench {

struct SoakPlan {
  std::filesystem::path program;
  std::string device = "auto";
  int cameras = 24;
  int reconnects = 1000;
};

/// Owns small test cameras and a daemon that runs them: H.264 and MJPEG, over TCP and UDP, and on a
/// GPU with either decoder. It is made once all play. One thread uses it.
class SoakRig {
 public:
  /// `settings` are further defaults for the cameras.
  SoakRig(const SoakPlan& plan, const std::string& settings);

  /// Throws if the daemon has ended.
  Scrape scrape();
  /// Of each camera.
  std::vector<double> frames_processed();
  /// Waits until each camera has processed so many more frames, or throws.
  void play(int frames);
  /// Throws unless the daemon stops cleanly.
  void stop();
  /// Any thread may call it.
  std::string stream_url(int camera) const;

  std::deque<test::TestCamera> cameras;

 private:
  const int http_port_ = test::free_port();
  const int rtsp_port_ = test::free_port();
  const test::TempFolder folder_;
  std::optional<test::Subprocess> daemon_;
};

}  // namespace cutwater::bench
