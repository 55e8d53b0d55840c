#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tests/support/clip.hpp"
#include "tests/support/tcp_server.hpp"

namespace cutwater::test {

/// An RTP packet that a scripted camera is about to send.
struct OutgoingRtp {
  std::string bytes() const;

  int channel = 0;
  int payload_type = 96;
  bool marker = false;
  std::uint16_t number = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t ssrc = 7;
  std::string payload;
  std::uint8_t flags = 0x80;  ///< The first byte, which announces padding and extensions.
  bool ends_unit = false;     ///< It holds the last part of a NAL unit.
};

/// How a scripted camera departs from a plain one. Each hook edits what the plain camera would
/// send. They run on the client's thread, and each client has a copy of them.
struct CameraScript {
  /// The camera does what the edited reply says, and adds its Content-Length. An empty reply
  /// hangs up.
  std::function<void(const std::string& request, std::string& reply)> edit_reply;
  /// `frame` counts from 0 for each client. The units have no start codes.
  std::function<void(int frame, std::vector<std::string>& units)> edit_units;
  std::function<void(int frame, std::vector<OutgoingRtp>& packets)> edit_packets;
  /// Edits a frame's bytes on the TCP connection.
  std::function<void(int frame, std::string& bytes)> edit_bytes;
  /// When a frame is sent, from PLAY on. By default that follows the clip's rate.
  std::function<Duration(int frame)> schedule;

  int first_frame = 0;
  /// It hangs up this long after the last request that it has accepted.
  int session_seconds = 60;
  bool streams_before_play_reply = false;
};

/// An RTSP camera on a free loopback port, written byte by byte so that it can have the faults of
/// real ones. It plays a clip in a loop, over TCP or UDP.
class ScriptedCamera {
 public:
  ScriptedCamera(std::shared_ptr<const Clip> clip, CameraScript script);

  int port() const { return server_.port(); }
  /// Without credentials.
  std::string url() const;
  /// Every request so far, and what the clients have answered to the camera's own.
  std::vector<std::string> requests() const;
  int connections() const { return server_.connections(); }

 private:
  class Client;

  const std::shared_ptr<const Clip> clip_;
  const CameraScript script_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  TcpServer server_;
};

/// The text between `before` and the next of the characters `ends`. Empty if `before` is missing.
std::string text_after(const std::string& text, const std::string& before, const char* ends = "\r");

}  // namespace cutwater::test
