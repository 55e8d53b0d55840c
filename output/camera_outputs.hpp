#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "media/packet.hpp"
#include "output/observer.hpp"
#include "output/rtsp/server.hpp"
#include "output/settings.hpp"
#include "pipeline/result.hpp"

namespace cutwater::output {

/// What the API says of an output.
struct OutputStatus {
  std::string name;
  /// Where a client on this host finds an `rtsp` output; empty for the others.
  std::string url;
  /// `x264`, `nvenc`, `builtin`, `nvjpeg`, `mjpeg` or `raw`; empty until it has encoded something.
  std::string encoder;
  /// Those connected to an `rtsp` or `shm` output.
  int viewers = 0;
  /// What a reader of an `shm` output must tell shmsrc; empty until the first frame.
  std::string caps;
  /// What a recording has on disk, once its folder has been read.
  std::optional<std::int64_t> disk_bytes;
  /// When the oldest of those files starts.
  std::optional<WallClock::time_point> oldest_file;
  /// Empty while the output works.
  std::string error;
};

/// Owns one camera's outputs, with their encoders. Any thread may call it, but one
/// at a time starts and stops outputs. Only the destructor and `wait_for_stopped` wait.
class CameraOutputs {
 public:
  /// `cuda_device` is the GPU of the camera's processor. `server` may be null if no output is
  /// `rtsp`. An output that cannot start reports it and keeps trying; nothing is thrown for that.
  /// Destroy the outputs that these replace first.
  CameraOutputs(const std::string& camera, const std::vector<OutputSettings>& outputs,
                std::optional<int> cuda_device, RtspServer* server, OutputObserver& observer);
  /// Finishes the recordings, for at most 1.5 s from `stop`. The observer is not called afterwards.
  ~CameraOutputs();

  /// The pictures that somebody is watching or recording now.
  Wanted wanted() const;
  /// Takes every result, whatever pictures it has.
  void on_result(const Result& result);
  /// From now until the next result, viewers see "no signal" and recordings pause.
  void on_camera_down();
  /// The zones that have motion, for the results that follow.
  void set_motion(ZoneBits zones);

  std::vector<OutputStatus> status() const;

  /// Begins to finish. Call it on every camera before destroying any, so that they finish together.
  void stop();

  /// Begins to finish the outputs that are not among `kept`. They get no later result.
  void stop_all_but(const std::vector<OutputSettings>& kept);
  /// After this, their paths, sockets and folders are free for other outputs.
  void wait_for_stopped();
  /// Starts those of `outputs` that do not run yet. They get no earlier result.
  void start(const std::vector<OutputSettings>& outputs, RtspServer* server);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace cutwater::output
