#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include <gst/rtsp-server/rtsp-server.h>

#include "core/base/log.hpp"
#include "media/gstreamer/handles.hpp"
#include "output/rtsp/logins.hpp"
#include "output/rtsp/server.hpp"

namespace cutwater::output {

/// Decides which connections and requests the RTSP server takes. Any thread may call it.
class AccessControl {
 public:
  explicit AccessControl(const RtspServerSettings& settings);

  /// gst-rtsp-server's way to consult `access_control`, which it keeps alive.
  static GlibObject<GstRTSPAuth> make_auth(std::shared_ptr<AccessControl> access_control);

  /// Disconnects the clients of `server` that were let in where they no longer would be.
  void set_access(const StreamAccess& access, GstRTSPServer* server);
  /// Wakes the threads that are holding back an answer.
  void close() { closing_.request_stop(); }

  bool admits_connection(const GstRTSPContext& context);
  /// Sends the answer to a request that it refuses.
  bool admits_request(const GstRTSPContext& context);

 private:
  using Answer = RtspLogins::Answer;

  /// Checks the request's login against its path, and notes on the connection what it was granted.
  Answer grant(const GstRTSPContext& context);
  /// Slows the guessing of passwords. Returns false if the server closes meanwhile.
  bool delay_answer(const GstRTSPContext& context, Answer answer);
  void ask_for_login(const GstRTSPContext& context, Answer answer);

  const std::size_t max_viewers_;
  log::Throttle crowded_;
  log::Throttle refused_;
  LoginThrottle throttle_;
  std::stop_source closing_;

  std::mutex mutex_;
  StreamAccess access_;
  RtspLogins logins_;
};

}  // namespace cutwater::output
