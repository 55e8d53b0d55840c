#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/net/certificate.hpp"
#include "core/net/stream_access.hpp"

namespace cutwater::output {

struct RtspServerSettings {
  /// An IPv6 address goes without brackets.
  std::string host = "127.0.0.1";
  /// 0 takes any free port.
  int port = 8554;
  StreamAccess access;
  std::optional<Certificate> tls;
  /// A further connection takes the place of one that plays nothing, or is refused.
  int max_viewers = 512;

  bool operator==(const RtspServerSettings&) const = default;
};

class RtspMounts;

/// The RTSP server that all cameras share. It must outlive their outputs. Any thread may call it.
class RtspServer {
 public:
  /// Listens at once, or throws an Error that says why it cannot.
  explicit RtspServer(const RtspServerSettings& settings);
  ~RtspServer();

  int port() const;
  /// Where a client on this host finds `path`.
  std::string url(const std::string& path) const;
  /// Viewers whom it would not have let in are disconnected.
  void set_access(const StreamAccess& access);
  /// For later connections to a server that was made with `tls`.
  void set_certificate(const Certificate& certificate);

  RtspMounts& mounts();

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace cutwater::output
