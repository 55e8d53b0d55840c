#include "bench/load/rtsp_counter.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <gio/gio.h>

#include "core/base/error.hpp"
#include "core/base/owned.hpp"
#include "core/base/time.hpp"

namespace cutwater::bench {
namespace {

using namespace std::chrono_literals;

/// The text between `name` and the next semicolon or line end.
std::string field(std::string_view message, std::string_view name) {
  const std::size_t at = message.rfind(name);
  if (at == std::string_view::npos) return {};
  message.remove_prefix(at + name.size());
  return std::string(message.substr(0, message.find_first_of(";\r")));
}

class Client {
 public:
  Client(const std::string& url, std::atomic<long>& frames) : frames_(frames) {
    const Owned<GSocketClient, g_object_unref> client(g_socket_client_new());
    g_socket_client_set_timeout(client.get(), 30);
    g_socket_client_set_enable_proxy(client.get(), FALSE);
    connection_.reset(
        g_socket_client_connect_to_uri(client.get(), url.c_str(), 0, nullptr, nullptr));
    if (!connection_) throw Error("cannot connect to " + url);
  }

  /// Returns the reply.
  std::string ask(std::string_view method, const std::string& url, const std::string& header) {
    const std::string request =
        fmt::format("{} {} RTSP/1.0\r\nCSeq: {}\r\n{}\r\n\r\n", method, url, ++sequence_, header);
    reply_.clear();
    if (g_socket_send(socket(), request.data(), request.size(), nullptr, nullptr) < 0) hang_up();
    while (reply_.empty()) receive();
    if (!reply_.starts_with("RTSP/1.0 200")) hang_up();
    return reply_;
  }

  void receive() {
    const gssize count = g_socket_receive(socket(), buffer_.data() + held_, buffer_.size() - held_,
                                          nullptr, nullptr);
    if (count <= 0) hang_up();
    std::string_view rest(buffer_.data(), held_ + count);
    while (const std::size_t used = take_message(rest)) rest.remove_prefix(used);
    std::char_traits<char>::move(buffer_.data(), rest.data(), rest.size());
    held_ = rest.size();
  }

 private:
  /// The length of the first message, or 0 if it is not whole yet.
  std::size_t take_message(std::string_view bytes) {
    if (bytes.size() < 6) return 0;
    const auto byte = [&](int i) { return static_cast<std::uint8_t>(bytes[i]); };
    if (bytes.front() == '$') {
      const std::size_t length = 4 + 256 * byte(2) + byte(3);
      if (length > bytes.size()) return 0;
      const bool ends_frame = byte(1) == 0 && (byte(5) & 0x80) != 0;  // RTP's marker bit.
      if (ends_frame) ++frames_;
      return length;
    }
    const std::size_t head = bytes.find("\r\n\r\n");
    if (head == std::string_view::npos) return 0;
    const std::string body = field(bytes.substr(0, head), "Content-Length: ");
    const std::size_t length = head + 4 + (body.empty() ? 0 : std::stoul(body));
    if (length > bytes.size()) return 0;
    reply_ = bytes.substr(0, length);
    return length;
  }

  GSocket* socket() const { return g_socket_connection_get_socket(connection_.get()); }
  [[noreturn]] static void hang_up() { throw Error("the stream has ended"); }

  std::atomic<long>& frames_;
  Owned<GSocketConnection, g_object_unref> connection_;
  std::vector<char> buffer_ = std::vector<char>(1 << 20);
  std::size_t held_ = 0;
  std::string reply_;
  int sequence_ = 0;
};

}  // namespace

void count_rtsp_frames(const std::string& url, std::atomic<long>& frames,
                       const std::stop_token& stop) {
  Client client(url, frames);
  const std::string track =
      field(client.ask("DESCRIBE", url, "Accept: application/sdp"), "a=control:");
  const std::string reply =
      client.ask("SETUP", url + "/" + track, "Transport: RTP/AVP/TCP;unicast;interleaved=0-1");
  const std::string session = "Session: " + field(reply, "Session: ");
  client.ask("PLAY", url, session);
  for (auto renewed = Clock::now(); sleep_until(Clock::now() + 10ms, stop);) {
    client.receive();
    if (Clock::now() - renewed < 20s) continue;
    client.ask("OPTIONS", url, session);
    renewed = Clock::now();
  }
}

}  // namespace cutwater::bench
