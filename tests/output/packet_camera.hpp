#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/output/rig.hpp"

namespace cutwater::test {

/// `numbered_footage` with a keyframe after so many frames, which must divide 40.
Footage numbered_with_keyframes(int interval, Codec codec = Codec::h264);

/// A camera named `lobby` that gives its outputs packets, pictures and G.711, in simulated time.
/// It beeps with each 40th frame, which is the darkest. For one thread.
class PacketCamera {
 public:
  /// Its footage loops, and has no B-frames. It hides part of its picture if `hides`.
  explicit PacketCamera(const std::string& outputs, const Footage& footage = numbered_footage(),
                        bool hides = false);

  /// Sends frames as fast as every output takes them.
  void send(int count);
  /// Sends one, and does not wait for the outputs.
  void send_unpaced();
  /// Leaves out this many frames. The second tells the outputs so.
  void stall(int frames);
  void go_down(int frames);
  /// The first and the last step of a reload.
  void stop_all_but(const std::string& yaml);
  void start(const std::string& yaml);
  void close() { outputs.reset(); }

  Duration interval = frame_interval;
  bool sends_sound = true;
  /// Its sound has this many samples too many for each million.
  int sound_ppm = 0;
  Tally tally;
  std::optional<output::CameraOutputs> outputs;

 private:
  std::vector<output::OutputSettings> read(const std::string& yaml) const;
  void send_sound_until(Duration end);

  const std::shared_ptr<const Clip> clip_;
  const int keyframe_interval_;
  const bool hides_;
  const std::shared_ptr<const StreamFormat> video_;
  const std::shared_ptr<const StreamFormat> audio_;
  int index_ = 0;
  Duration sound_time_{};
  Duration sound_error_{};  ///< How far its timestamps are ahead.
};

/// For each beep in a file from such a camera, how many seconds after its frame it starts.
std::vector<double> beep_delays(const std::filesystem::path& file);

}  // namespace cutwater::test
