#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "media/packet.hpp"
#include "output/observer.hpp"
#include "output/rtsp/server.hpp"
#include "output/settings.hpp"
#include "pipeline/picture_tap.hpp"
#include "pipeline/processor.hpp"

namespace cutwater::output {

/// What the API says of an output.
struct OutputStatus {
  std::string name;
  /// Where a client on this host finds an `rtsp` output, or the path of an `hls` one. Empty for the
  /// others.
  std::string url;
  /// `x264`, `nvenc`, `builtin`, `nvjpeg`, `mjpeg`, `raw` or `source`; empty until it has encoded
  /// something.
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

/// Where a camera's pictures are made.
struct OutputDevice {
  std::optional<int> cuda_device;
  /// Runs the outputs' own stages, and must outlive them. It may be null if they have none.
  Processor* processor = nullptr;
};

/// Owns one camera's outputs, with their encoders. Any thread may call it, but one
/// at a time starts and stops outputs. Only the destructor and `wait_for_stopped` wait.
class CameraOutputs {
 public:
  /// `server` may be null if no output is
  /// `rtsp`. An output that cannot start reports it and keeps trying; nothing is thrown for that.
  /// Destroy the outputs that these replace first.
  CameraOutputs(const std::string& camera, const std::vector<OutputSettings>& outputs,
                const OutputDevice& device, RtspServer* server, OutputObserver& observer);
  /// Finishes the recordings, for at most 1.5 s from `stop`. The observer is not called afterwards.
  ~CameraOutputs();

  /// The pictures that somebody is watching or recording now.
  Wanted wanted() const;
  /// Takes every result, whatever pictures it has.
  void on_result(const Result& result);
  /// Whether a preview waits for `on_source_frame`.
  bool wants_source_frames() const;
  /// Takes each frame before the camera's stages.
  void on_source_frame(const Frame& frame);
  /// Takes each of the camera's own packets, in the same stream time as the results.
  void on_packet(Packet packet);
  /// The format of the sound that the camera is about to send, or null if it has none.
  void on_audio_format(std::shared_ptr<const StreamFormat> format);
  /// From now until the next result, viewers see "no signal" and recordings pause. Outputs of the
  /// camera's own packets go on.
  void on_no_pictures();
  /// The same, and those outputs pause too.
  void on_camera_down();
  /// The camera's stages have changed, so no earlier picture may be served any longer.
  void on_stages_changed();
  /// The zones that have motion, for the results that follow.
  void set_motion(ZoneBits zones);

  std::vector<OutputStatus> status() const;
  /// Gives the pictures that the output shows. Null unless it runs with exactly these settings.
  std::shared_ptr<PictureTap> tap_of(const OutputSettings& output) const;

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
