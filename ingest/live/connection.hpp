#pragma once

#include <memory>

#include "core/base/error.hpp"
#include "ingest/live/packet_queue.hpp"
#include "ingest/source_settings.hpp"

namespace cutwater::ingest {

/// The source has refused the login. Asking again soon may get the account locked.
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

/// One attempt to receive a source. Its thread fills a queue, and closes it with the error that
/// ends the attempt; it never retries. Destroying it hangs up without waiting for the network.
class SourceConnection {
 public:
  virtual ~SourceConnection() = default;
};

/// What one attempt on an RTSP camera tells the next.
struct TransportHistory {
  /// Not every camera says what it cannot do, so attempts that bring no video go through four
  /// plans: TCP first, UDP first, and the same two with every track asked for.
  int plan = 0;
  bool hung_up = false;          ///< The last attempt ended so, and its plan gets another try.
  bool fallback_worked = false;  ///< A plan other than the first has worked before.
  bool settled = false;          ///< The plan is known to be right, and stays.
  bool over_tcp = true;          ///< How the video last came.
  int audio_failures = 0;  ///< Attempts in a row that failed between asking for sound and playing.
};

/// Our own client, which hands a frame over at its last packet. libavformat's would wait for the
/// first packet of the next. The connection uses `history` for as long as it lives.
std::unique_ptr<SourceConnection> connect_rtsp(const SourceSettings& settings,
                                               const std::shared_ptr<PacketQueue>& queue,
                                               TransportHistory& history);

/// Any other source, through libavformat. Recorded video is played at its own rate.
std::unique_ptr<SourceConnection> connect_demuxer(const SourceSettings& settings,
                                                  const std::shared_ptr<PacketQueue>& queue);

inline std::unique_ptr<SourceConnection> connect(const SourceSettings& settings,
                                                 const std::shared_ptr<PacketQueue>& queue,
                                                 TransportHistory& history) {
  if (settings.address.kind == Address::Kind::rtsp) return connect_rtsp(settings, queue, history);
  return connect_demuxer(settings, queue);
}

}  // namespace cutwater::ingest
