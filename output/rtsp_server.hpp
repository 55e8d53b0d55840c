#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace cutwater::output {

struct RtspServerSettings {
  struct Login {
    std::string user;
    std::string password;

    bool operator==(const Login&) const = default;
  };

  /// PEM files.
  struct Tls {
    std::filesystem::path certificate;
    std::filesystem::path key;

    bool operator==(const Tls&) const = default;
  };

  /// An IPv6 address goes without brackets.
  std::string host = "127.0.0.1";
  /// 0 takes any free port.
  int port = 8554;
  std::optional<Login> login;
  std::optional<Tls> tls;
  /// Connections beyond this many are refused.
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
  /// Applies to every later request.
  void set_login(const std::optional<RtspServerSettings::Login>& login);

  RtspMounts& mounts();

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace cutwater::output
