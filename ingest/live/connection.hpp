#pragma once

#include <memory>

#include "core/base/error.hpp"
#include "ingest/live/packet_queue.hpp"
#include "ingest/source_settings.hpp"

namespace cutwater::ingest {

/// The source turned the credentials down. Asking again soon may get the account locked.
class AccessDenied : public Error {
 public:
  explicit AccessDenied(const Address& address) : Error("access denied: " + cause(address)) {}

 private:
  static std::string cause(const Address& address) {
    if (address.user.empty()) return "the source wants a user and a password";
    const std::string wrong = "the user or the password is wrong";
    return address.password_was_decoded ? wrong + "; in a URL, write a literal % as %25" : wrong;
  }
};

/// One attempt to receive a source. Its own threads fill a queue, and close it with the error that
/// ends the attempt; it never retries. Destroying it hangs up without waiting for the network.
class Connection {
 public:
  virtual ~Connection() = default;
};

/// Through GStreamer, which hands a frame over at its last packet. libavformat would wait for the
/// first packet of the next.
std::unique_ptr<Connection> connect_rtsp(const SourceSettings& settings,
                                         const std::shared_ptr<PacketQueue>& queue);

/// Any other source, through libavformat. Recorded video is played at its own rate.
std::unique_ptr<Connection> connect_demuxer(const SourceSettings& settings,
                                            const std::shared_ptr<PacketQueue>& queue);

inline std::unique_ptr<Connection> connect(const SourceSettings& settings,
                                           const std::shared_ptr<PacketQueue>& queue) {
  const bool rtsp = settings.address.kind == Address::Kind::rtsp;
  return (rtsp ? connect_rtsp : connect_demuxer)(settings, queue);
}

}  // namespace cutwater::ingest
