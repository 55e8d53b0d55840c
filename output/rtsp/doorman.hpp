#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <gst/rtsp-server/rtsp-server.h>

#include "core/log.hpp"
#include "output/gst/gst.hpp"
#include "output/rtsp_server.hpp"

namespace cutwater::output {

/// Decides which connections and requests the RTSP server takes. Any thread may call it.
class Doorman {
 public:
  explicit Doorman(const RtspServerSettings& settings);

  /// gst-rtsp-server's way to consult `doorman`, which it keeps alive.
  static gst::Object<GstRTSPAuth> make_auth(std::shared_ptr<Doorman> doorman);

  void set_login(const std::optional<RtspServerSettings::Login>& login);
  /// Wakes the threads that are holding back an answer.
  void close();

  bool admits_connection(const GstRTSPContext& context);
  /// Sends the answer to a request that it refuses.
  bool admits_request(const GstRTSPContext& context);

 private:
  const int max_viewers_;
  log::Throttle crowded_;
  log::Throttle refused_;

  std::mutex mutex_;
  std::condition_variable closing_;
  std::optional<std::string> login_digest_;
  bool closed_ = false;
};

}  // namespace cutwater::output
