#include "tests/e2e/camera_servers.hpp"

#include <csignal>

#include <fmt/core.h>
#include <httplib.h>

#include "tests/e2e/camera_site.hpp"

namespace cutwater::test {
namespace {

void stream_mjpeg(const std::string& image, httplib::Response& response) {
  const std::string part =
      fmt::format("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                  image.size(), image);
  response.set_content_provider("multipart/x-mixed-replace;boundary=frame",
                                [part](std::size_t, httplib::DataSink& sink) {
                                  std::this_thread::sleep_for(std::chrono::milliseconds(100));
                                  return sink.write(part.data(), part.size());
                                });
}

Command looping(const std::filesystem::path& file, const Command& output) {
  Command command{"ffmpeg", "-v", "error", "-re",  "-stream_loop",   "-1",
                  "-i",     file, "-c",    "copy", "-flush_packets", "1"};
  command.insert(command.end(), output.begin(), output.end());
  return command;
}

}  // namespace

WebCamera::WebCamera(const std::string& password)
    : server_(std::make_unique<httplib::Server>()), port_(server_->bind_to_any_port("127.0.0.1")) {
  std::signal(SIGPIPE, SIG_IGN);
  Footage still = plain_footage();
  still.codec = Codec::mjpeg;
  still.frames = 1;
  const std::string image = read_file(write_footage(folder / "still.jpg", still));
  server_->set_mount_point("/", folder.path());
  server_->Get("/video", [image](const httplib::Request& request, httplib::Response& response) {
    // FFmpeg asks for a range. A camera ignores that, but newer httplib refuses it for a stream.
    const_cast<httplib::Request&>(request).ranges.clear();
    stream_mjpeg(image, response);
  });
  server_->set_pre_routing_handler(
      [password](const httplib::Request& request, httplib::Response& response) {
        const auto [header, login] = httplib::make_basic_authentication_header("admin", password);
        if (password.empty() || request.get_header_value(header) == login) {
          return httplib::Server::HandlerResponse::Unhandled;
        }
        response.status = 401;
        response.set_header("WWW-Authenticate", "Basic realm=\"camera\"");
        return httplib::Server::HandlerResponse::Handled;
      });
  thread_ = std::jthread([this] { server_->listen_after_bind(); });
  std::ignore = wait_until([&] { return server_->is_running(); });
}

WebCamera::~WebCamera() { server_->stop(); }

StreamServer StreamServer::srt(const std::filesystem::path& file, const std::string& passphrase) {
  const int port = free_port();
  return {port, Subprocess(looping(file, {"-f", "mpegts", "-mode", "listener", "-passphrase",
                                          passphrase, local_url("srt", port)}))};
}

StreamServer StreamServer::rtmp(const std::filesystem::path& file) {
  const int port = free_port();
  return {port, Subprocess(looping(
                    file, {"-f", "flv", "-listen", "1", local_url("rtmp", port, "/live/a")}))};
}

TlsFront::TlsFront(int behind, const std::filesystem::path& certificate)
    : process({"socat",
               fmt::format("OPENSSL-LISTEN:{},bind=127.0.0.1,reuseaddr,fork,verify=0,cert={}", port,
                           certificate.string()),
               fmt::format("TCP:127.0.0.1:{}", behind)}) {}

std::string local_url(const std::string& scheme, int port, const std::string& rest) {
  return fmt::format("{}://127.0.0.1:{}{}", scheme, port, rest);
}

}  // namespace cutwater::test
