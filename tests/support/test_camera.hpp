#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "tests/support/clip.hpp"

namespace cutwater::test {

struct CameraOptions {
  std::string user;  ///< If set, clients must log in.
  std::string password;
  bool digest = false;                ///< Digest in place of Basic authentication.
  std::filesystem::path certificate;  ///< A PEM file with the key too; makes it rtsps.
  bool audio_first = false;           ///< A G.711 track comes before the video.
  bool metadata_first = false;        ///< So does an ONVIF metadata track.
  bool parameter_sets_in_sdp = true;
  std::optional<std::uint32_t> first_timestamp;  ///< Of the RTP clock; random by default.
  int first_frame = 0;                           ///< Where a client joins the clip.
  /// Holds a new client back until a whole number of `cycle`s after this moment.
  std::optional<Clock::time_point> phase;
  Duration cycle = std::chrono::seconds(1);
  /// Hears of each frame, by its index in the clip, as it is sent. Called on the camera's threads.
  std::function<void(std::size_t index)> on_send;
};

/// What goes wrong with the frames of a camera. It applies to present and future clients.
struct Faults {
  bool stalled = false;  ///< Sends no video, but keeps its connections open.
  bool deaf = false;  ///< Accepts connections, and never answers those that it accepted meanwhile.
  bool uneven = false;        ///< Pauses for three frames after every five.
  bool frozen_clock = false;  ///< Repeats one RTP timestamp.
  Duration clock_offset{};    ///< Added to the RTP timestamps, which wrap.
  int lose_every = 0;         ///< Leaves out every nth RTP packet.
  int garble_every = 0;       ///< Overwrites the second half of every nth RTP packet.
  int swap_every = 0;         ///< Sends every nth RTP packet after the one that follows it.
};

/// A real RTSP server on a free loopback port, which plays a clip in a loop to each client, over
/// TCP or UDP. It encodes nothing while it runs. One thread at a time may call it.
class TestCamera {
 public:
  explicit TestCamera(std::shared_ptr<const Clip> clip = Clip::make(), CameraOptions options = {});
  ~TestCamera();

  int port() const { return port_; }
  /// Without credentials.
  std::string url() const;

  /// Closes every connection and refuses new ones, until `start`.
  void stop();
  /// Listens again on the same port.
  void start();
  /// Closes every connection, and goes on listening.
  void hang_up();
  void set_faults(const Faults& faults);
  void stall() { set_faults({.stalled = true}); }
  void resume() { set_faults({}); }
  /// Present clients get it in mid-stream if it has their codec; others when they reconnect.
  void set_clip(std::shared_ptr<const Clip> clip);

  /// How many connections it has accepted, and how many frames it has sent, since it was made.
  int connections() const;
  long frames_sent() const;
  /// How many wrong passwords it has been sent.
  int failed_logins() const;

  struct State;

 private:
  class Server;

  int port_;
  std::shared_ptr<State> state_;
  std::unique_ptr<Server> server_;
};

}  // namespace cutwater::test
