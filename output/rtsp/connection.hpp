#pragma once

#include <atomic>
#include <memory>

#include <gst/rtsp-server/rtsp-server.h>

#include "core/time.hpp"
#include "output/gst/gst.hpp"

namespace cutwater::output {

/// The socket of an RTSP client. Any thread may call it.
class RtspConnection {
 public:
  /// Sets up a client that has just connected, which then owns the object.
  static void attach_to(GstRTSPClient* client);
  static std::shared_ptr<RtspConnection> of(GstRTSPClient* client);

  explicit RtspConnection(GSocket* socket);
  ~RtspConnection();

  /// The client's own thread then finds the socket closed, and ends its sessions.
  void hang_up();
  /// Whether it has been without a session for longer than any player needs to start one.
  bool is_loitering(bool has_session);

 private:
  gst::Object<GSocket> socket_;
  std::atomic<Clock::time_point> last_in_use_{Clock::now()};
};

}  // namespace cutwater::output
