#pragma once

#include <functional>
#include <optional>

#include "ingest/rtsp/authenticator.hpp"
#include "ingest/rtsp/sockets.hpp"
#include "ingest/source_settings.hpp"

namespace cutwater::ingest {

Url parse_rtsp_url(std::string_view text);

/// The camera has told us to start again at another URL.
class Redirect : public Error {
 public:
  explicit Redirect(std::string to) : Error("too many redirects"), location(std::move(to)) {}

  std::string location;
};

/// Sends requests to a camera, logs in, and sorts what comes back. It belongs to one thread.
class RtspClient {
 public:
  struct Handlers {
    std::function<void()> on_reply;  ///< Only for replies that `request` waits for.
    std::function<void(const InterleavedPacket&)> on_packet;
  };

  /// Connects to `url`, which differs from the settings' own after a redirect.
  RtspClient(Url url, const SourceSettings& settings, const std::stop_token& stop,
             Handlers handlers);

  /// Waits for the reply. Throws AccessDenied or Redirect, and returns any other.
  RtspMessage request(std::string_view method, const std::string& uri,
                      const std::string& headers = {});
  /// Does not wait. `receive` gives the reply.
  void send(std::string_view method, std::string_view uri, std::string_view headers = {});
  void send_interleaved(int channel, std::string_view bytes);
  /// Waits as `CameraSocket::receive` does, and passes packets on. Returns a reply if one came.
  std::optional<RtspMessage> receive(Clock::time_point deadline, std::span<const int> other = {});
  /// Whether the reply brings a new challenge, so that its request is worth sending again.
  bool needs_repeat(const RtspMessage& reply);

  const CameraSocket& socket() const { return *socket_; }
  /// The Session header that the camera gave, or an empty text.
  const std::string& session() const { return session_; }
  bool was_denied() const { return denied_; }

 private:
  std::optional<RtspMessage> next_reply();
  void answer(const RtspMessage& request);

  const Url url_;
  const SourceSettings& settings_;
  const std::stop_token stop_;
  const Handlers handlers_;
  Authenticator authenticator_;
  std::optional<CameraSocket> socket_;
  RtspParser parser_;
  bool has_unparsed_ = false;
  int request_number_ = 0;
  std::string session_;
  bool denied_ = false;
  bool set_up_ = false;  ///< A SETUP has succeeded, which fixes the session.
};

}  // namespace cutwater::ingest
