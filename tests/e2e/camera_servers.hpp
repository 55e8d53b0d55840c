#pragma once

#include <memory>
#include <string>
#include <thread>

#include "tests/support/port.hpp"
#include "tests/support/subprocess.hpp"

namespace httplib {
class Server;
}

/// Sources other than RTSP, each on a free loopback port.
namespace cutwater::test {

/// Serves a folder's files, and at /video MJPEG of `plain_footage` at 10 fps.
class WebCamera {
 public:
  /// Given a password, it wants that of `admin`.
  explicit WebCamera(const std::string& password = "");
  ~WebCamera();

  int port() const { return port_; }

  const TempFolder folder;

 private:
  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::jthread thread_;
};

/// ffmpeg, which sends a file in a loop to one caller.
struct StreamServer {
  static StreamServer srt(const std::filesystem::path& file, const std::string& passphrase);
  static StreamServer rtmp(const std::filesystem::path& file);

  int port;
  Subprocess process;
};

/// Puts TLS in front of another port.
struct TlsFront {
  TlsFront(int behind, const std::filesystem::path& certificate);

  const int port = free_port();
  const Subprocess process;
};

/// `SCHEME://127.0.0.1:PORT` and the rest.
std::string local_url(const std::string& scheme, int port, const std::string& rest = "");

}  // namespace cutwater::test
