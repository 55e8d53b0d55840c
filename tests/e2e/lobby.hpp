#pragma once

#include <string>

#include "tests/e2e/running_daemon.hpp"
#include "tests/support/player.hpp"
#include "tests/support/test_camera.hpp"

namespace cutwater::test {

/// Footage that hardly compresses, to fill disks and sockets.
Footage noisy_footage(Size size);

inline constexpr int no_signal_luma = 28;

/// A place to push to, where ffmpeg can be started as the server for one connection.
class Relay {
 public:
  /// The secret part of the URL.
  static constexpr const char* key = "sesame";

  /// `scheme` is `rtsp`, `rtmp` or `srt`.
  explicit Relay(std::string scheme) : scheme_(std::move(scheme)) {}

  std::string url() const;
  Player start() const;

 private:
  std::string scheme_;
  int port_ = free_port();
};

/// GStreamer as a reader of an `shm` output. It writes the frames' luma to standard output.
Command shm_reader(const std::filesystem::path& socket, const std::string& caps);

/// A camera named `lobby` and a daemon with these outputs for it. For one thread.
class Lobby {
 public:
  /// What `/api/cameras` says of an output. Null reads as empty.
  struct Output {
    std::string error;
    std::string caps;
    int viewers = 0;
  };

  /// `outputs` is a YAML list.
  explicit Lobby(const std::string& outputs, const Footage& footage = numbered_footage(),
                 const Launch& launch = {});

  Output output(const std::string& name) const;
  double sent(const std::string& output) const;
  double dropped(const std::string& output) const;
  double errors(const std::string& output) const;
  /// The lines of the log that are about this output, without that subject.
  std::vector<std::string> log_of(const std::string& output) const;

  /// Waits until the output has written or sent this many more frames.
  [[nodiscard]] bool sends(const std::string& output, int frames) const;
  /// Waits until the API gives an error that holds `text`.
  [[nodiscard]] bool fails(const std::string& name, const std::string& text) const;

  TestCamera camera;
  RunningDaemon daemon;

 private:
  double metric(const std::string& name, const std::string& output) const;
};

}  // namespace cutwater::test
