#pragma once

#include <map>
#include <string>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {

/// Small flat frames with a luma of `plain_level`, at 10 fps.
Footage plain_footage();
constexpr int plain_level = 200;

/// One camera in /api/cameras.
struct Listed {
  std::string state, codec, decoder, last_error;
  Size size;
};

/// Owns a daemon that runs the cameras under test beside a healthy one, the witness. In the end it
/// expects that the witness has lost no frame, and that the daemon stops cleanly. For one thread.
class Site {
 public:
  /// For each camera's name, what stands between the braces of its settings.
  using Cameras = std::map<std::string, std::string>;

  /// Unless a camera says otherwise, only a real stall is taken for one.
  explicit Site(const Cameras& cameras, const std::string& device = "cpu");
  ~Site();

  Listed listed(const std::string& camera) const;
  double dropped(const std::string& camera, const std::string& reason) const;
  double reconnects(const std::string& camera) const;

  /// These wait, and say whether it came to that.
  [[nodiscard]] bool plays(const std::string& camera, int frames = 3) const;
  /// Each of the cameras processes so many more frames.
  [[nodiscard]] bool all_play(int frames = 3) const;
  /// A line of the log names both.
  [[nodiscard]] bool logs(const std::string& camera, const std::string& text) const;
  /// The log gives the cause, and the API and the metrics have the camera down.
  [[nodiscard]] bool is_down(const std::string& camera, const std::string& cause) const;

  /// Makes the final checks and stops the daemon, which completes its recordings.
  void finish();

 private:
  const Cameras cameras_;
  TestCamera witness_;
  bool finished_ = false;

 public:
  RunningDaemon daemon;
};

/// A camera's settings: its source, and any more.
std::string from(const std::string& source, const std::string& more = "");
inline std::string from(const TestCamera& camera, const std::string& more = "") {
  return from(camera.url(), more);
}

/// The setting that records a camera into that folder of the daemon's.
std::string recorded_in(const std::string& folder);

}  // namespace cutwater::test
