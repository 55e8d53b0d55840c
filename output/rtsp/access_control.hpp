#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include <gst/rtsp-server/rtsp-server.h>

#include "core/base/log.hpp"
#include "media/gstreamer/handles.hpp"
#include "output/rtsp/server.hpp"

namespace cutwater::output {

/// Decides which connections and requests the RTSP server takes. Any thread may call it.
class AccessControl {
 public:
  explicit AccessControl(const RtspServerSettings& settings);

  /// gst-rtsp-server's way to consult `access_control`, which it keeps alive.
  static gst::Object<GstRTSPAuth> make_auth(std::shared_ptr<AccessControl> access_control);

  /// Returns the login that held until now.
  std::optional<Login> exchange_login(const std::optional<Login>& login);
  /// Wakes the threads that are holding back an answer.
  void close() { closing_.request_stop(); }

  bool admits_connection(const GstRTSPContext& context);
  /// Sends the answer to a request that it refuses.
  bool admits_request(const GstRTSPContext& context);

 private:
  bool accepts(const GstRTSPContext& context);
  bool lets_in(const std::string& authorization);

  const std::size_t max_viewers_;
  log::Throttle crowded_;
  log::Throttle refused_;
  LoginThrottle throttle_;
  std::stop_source closing_;

  std::mutex mutex_;
  std::optional<Login> login_;
};

}  // namespace cutwater::output
