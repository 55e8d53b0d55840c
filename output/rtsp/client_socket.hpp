#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gst/rtsp-server/rtsp-server.h>

#include "core/base/time.hpp"
#include "core/net/login.hpp"
#include "media/gstreamer/handles.hpp"

namespace cutwater::output {

/// The socket of an RTSP client. Any thread may call it.
class ClientSocket {
 public:
  /// A path that the client has been let in to, and the login that it gave for it.
  struct Grant {
    std::string path;
    std::optional<Login> login;

    bool operator==(const Grant&) const = default;
  };

  /// Sets up a client that has just connected, which then owns the object.
  static void attach_to(GstRTSPClient* client);
  static std::shared_ptr<ClientSocket> of(GstRTSPClient* client);
  /// Also notes which of them have a session now.
  static std::vector<std::shared_ptr<ClientSocket>> all_of(GstRTSPServer* server);

  explicit ClientSocket(GSocket* socket);
  ~ClientSocket();

  /// The client's own thread then finds the socket closed, and ends its sessions.
  void hang_up();
  /// Whether it has no session, and has not been hung up on.
  bool is_idle() const { return !has_session_ && !hung_up_; }
  Clock::time_point last_in_use() const { return last_in_use_; }
  /// Whether it has taken more time or more bytes than any player needs to start a session.
  bool exceeds_setup_limits() const;

  // AccessControl's mutex guards these.
  std::vector<Grant> grants;
  std::string nonce;  ///< For Digest logins.

 private:
  GlibObject<GSocket> socket_;
  const Clock::time_point opened_ = Clock::now();
  std::atomic<Clock::time_point> last_in_use_{opened_};
  std::atomic<bool> has_session_ = false;
  std::atomic<bool> hung_up_ = false;
};

}  // namespace cutwater::output
