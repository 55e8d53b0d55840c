#pragma once

#include <vector>

#include "ingest/rtsp/client.hpp"
#include "ingest/rtsp/sdp.hpp"

namespace cutwater::ingest {

/// How a track's packets travel.
enum class Delivery { tcp, udp, multicast };

/// The camera has answered a request with an error status.
class RtspRefusal : public Error {
 public:
  RtspRefusal(int given, const std::string& message) : Error(message), status(given) {}

  int status;
};

/// One RTSP session, from DESCRIBE to TEARDOWN. It belongs to one thread.
class RtspSession {
 public:
  /// Takes an RTP or RTCP packet, and says whether it was one of the track's own.
  using RtpHandler = std::function<bool(std::string_view)>;

  /// Connects, and asks what the camera offers. `on_reply` hears of each reply until it plays.
  RtspSession(const Url& url, const SourceSettings& settings, const std::stop_token& stop,
              std::function<void()> on_reply);
  ~RtspSession();

  const std::vector<SdpTrack>& tracks() const { return description_.tracks; }

  /// Asks for a track by the first of `ways` that the camera accepts, and returns that one.
  Delivery set_up(const SdpTrack& track, const std::vector<Delivery>& ways,
                  const RtpHandler& handler);
  void play();
  /// Passes on the packets that come next, waiting at most until `deadline`, and keeps the
  /// session alive.
  void receive(Clock::time_point deadline);

 private:
  struct Subscription {
    RtpHandler handler;
    std::string uri;
    int channel = 0;
    bool channel_confirmed = false;  ///< One of its packets has come on that channel.
    bool has_interleaved_rtcp = false;
    std::optional<UdpPorts> udp;
  };

  void describe();
  RtspMessage request_track(const SdpTrack& track, Delivery way, Subscription& subscription);
  std::optional<Delivery> read_transport(std::string_view transport, const SdpTrack& track,
                                         Delivery asked, Subscription& subscription);
  void route(const InterleavedPacket& packet);
  void send_keep_alive();
  void on_keep_alive_reply(const RtspMessage& reply);

  const Url url_;
  const Address address_;
  RtspClient client_;
  SessionDescription description_;
  std::string base_uri_;  ///< Tracks' URLs are relative to it.
  std::string play_uri_;
  std::vector<Subscription> subscriptions_;
  std::vector<int> udp_descriptors_;
  std::string_view keep_alive_method_ = "OPTIONS";
  Clock::time_point next_keep_alive_;
  Clock::time_point next_report_;
};

/// `location` as a whole URL, if it lacks a scheme or a host. The missing parts come from `base`.
std::string complete_url(std::string_view location, const Url& base);

}  // namespace cutwater::ingest
