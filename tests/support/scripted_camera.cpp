#include "tests/support/scripted_camera.hpp"

#include <array>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include "tests/support/rtp_payloads.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;

constexpr auto npos = std::string::npos;

std::string big_endian(std::uint32_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

sockaddr_in address_of(const std::string& host, int port) {
  return {AF_INET, htons(port), {inet_addr(host.c_str())}};
}

}  // namespace

std::string text_after(const std::string& text, const std::string& before, const char* ends) {
  if (text.find(before) == npos) return {};
  const std::size_t start = text.find(before) + before.size();
  return text.substr(start, text.find_first_of(ends, start) - start);
}

std::string OutgoingRtp::bytes() const {
  return big_endian(flags << 8 | int{marker} << 7 | payload_type, 2) + big_endian(number, 2) +
         big_endian(timestamp, 4) + big_endian(ssrc, 4) + payload;
}

class ScriptedCamera::Client {
 public:
  Client(ScriptedCamera& camera, int socket)
      : camera_(camera), clip_(*camera.clip_), script_(camera.script_), socket_(socket) {
    const in_addr loopback{htonl(INADDR_LOOPBACK)};
    setsockopt(udp_.get(), IPPROTO_IP, IP_MULTICAST_IF, &loopback, sizeof loopback);
  }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested() && open_ &&
           Clock::now() - last_request_ < script_.session_seconds * 1s) {
      const Duration wait = started_ ? *started_ + due() - Clock::now() : 20ms;
      if (is_readable(socket_, std::clamp<Duration>(wait, 0s, 20ms))) read_requests();
      if (started_ && Clock::now() >= *started_ + due()) send_frame();
    }
  }

 private:
  Duration due() const {
    return script_.schedule ? script_.schedule(frame_) : frame_ * clip_.frame_interval;
  }

  /// Of the request or the short RTCP packet that comes next, or 0 if it is not all there.
  std::size_t next_length() const {
    if (!unread_.starts_with('$'))
      return unread_.find("\r\n\r\n") == npos ? 0 : unread_.find("\r\n\r\n") + 4;
    return unread_.size() >= 4 && unread_.size() >= 4U + unread_[3] ? 4 + unread_[3] : 0;
  }

  void read_requests() {
    std::array<char, 4096> buffer{};
    const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
    open_ = size > 0;
    if (open_) unread_.append(buffer.data(), size);
    for (std::size_t length = 0; (length = next_length()) > 0; unread_.erase(0, length)) {
      const std::string request = unread_.substr(0, length - 2);
      {
        const std::lock_guard lock(camera_.mutex_);
        camera_.requests_.push_back(request);
      }
      if (!request.starts_with("RTSP/") && !request.starts_with('$')) serve(request);
    }
  }

  std::string plain_reply(const std::string& request) const {
    const std::string head =
        fmt::format("RTSP/1.0 200 OK\r\nCSeq: {}\r\n", text_after(request, "CSeq: "));
    if (request.starts_with("OPTIONS")) {
      return head + "Public: DESCRIBE, SETUP, PLAY, TEARDOWN, GET_PARAMETER\r\n\r\n";
    }
    if (request.starts_with("DESCRIBE")) {
      return fmt::format(
          "{}Content-Base: {}/\r\n\r\nv=0\r\ns=camera\r\na=control:*\r\n{}a=control:video\r\n",
          head, text_after(request, " ", " "), describe_video(clip_));
    }
    const std::string transport = text_after(request, "Transport: ");
    return fmt::format("{}Session: 1234;timeout={}\r\n{}\r\n", head, script_.session_seconds,
                       transport.empty() ? "" : fmt::format("Transport: {}\r\n", transport));
  }

  void serve(const std::string& request) {
    std::string reply = plain_reply(request);
    if (script_.edit_reply) script_.edit_reply(request, reply);
    open_ = !reply.empty() && reply.find("Connection: close") == npos;
    if (reply.starts_with("RTSP/1.0 200")) {
      last_request_ = Clock::now();
      if (request.starts_with("SETUP") && request.find("/audio ") == npos) choose_transport(reply);
      if (request.starts_with("PLAY")) started_ = Clock::now();
      if (request.starts_with("PLAY") && script_.streams_before_play_reply) send_frame();
    }
    const std::string line_end = reply.find('\r') == npos ? "\n" : "\r\n";
    if (const std::size_t end = reply.find(line_end + line_end); end != npos) {
      const std::size_t size = reply.size() - end - 2 * line_end.size();
      reply.insert(end, fmt::format("{}Content-Length: {}", line_end, size));
    }
    send_all(socket_, reply);
  }

  void choose_transport(const std::string& reply) {
    channel_ =
        static_cast<int>(std::strtol(text_after(reply, "interleaved=").c_str(), nullptr, 10));
    const int port = static_cast<int>(std::strtol(text_after(reply, "port=").c_str(), nullptr, 10));
    const std::string group = text_after(reply, "destination=", ";");
    destination_ = address_of(group.empty() ? "127.0.0.1" : group, port);
  }

  void send_frame() {
    const std::size_t position = frame_ + script_.first_frame;
    const std::size_t index = position % clip_.packets.size();
    // The lead keeps the time of a B-frame above zero.
    const Duration shown = clip_.packets[index].shown_at + 1s +
                           clip_.frame_interval * static_cast<long>(position - index);
    std::vector<std::string> units = split_units(clip_.codec, clip_.packets[index].bytes);
    if (script_.edit_units) script_.edit_units(frame_, units);
    std::vector<OutgoingRtp> packets;
    for (const std::string& unit : units) {
      for (std::string& payload : rtp_payloads(clip_, unit)) {
        packets.push_back({.channel = channel_,
                           .payload_type = clip_.codec == Codec::mjpeg ? 26 : 96,
                           .number = number_++,
                           .timestamp = static_cast<std::uint32_t>(shown * 90'000 / 1s),
                           .payload = std::move(payload)});
      }
      packets.back().ends_unit = true;
    }
    if (!packets.empty()) packets.back().marker = true;
    if (script_.edit_packets) script_.edit_packets(frame_, packets);
    transmit(packets);
    ++frame_;
  }

  void transmit(const std::vector<OutgoingRtp>& packets) {
    std::string interleaved;
    for (const OutgoingRtp& packet : packets) {
      const std::string bytes = packet.bytes();
      if (destination_.sin_port == 0) {
        interleaved += big_endian('$' << 24 | packet.channel << 16 | bytes.size(), 4) + bytes;
      } else {
        sendto(udp_.get(), bytes.data(), bytes.size(), 0,
               reinterpret_cast<const sockaddr*>(&destination_), sizeof destination_);
      }
    }
    if (script_.edit_bytes) script_.edit_bytes(frame_, interleaved);
    send_all(socket_, interleaved);
  }

  ScriptedCamera& camera_;
  const Clip& clip_;
  CameraScript script_;
  const int socket_;
  const Descriptor udp_{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  sockaddr_in destination_{};  ///< Its port is 0 over TCP.
  int channel_ = 0;
  std::string unread_;
  bool open_ = true;
  Clock::time_point last_request_ = Clock::now();
  std::optional<Clock::time_point> started_;
  int frame_ = 0;
  std::uint16_t number_ = 65'500;  // It soon wraps.
};

ScriptedCamera::ScriptedCamera(std::shared_ptr<const Clip> clip, CameraScript script)
    : clip_(std::move(clip)),
      script_(std::move(script)),
      server_(
          [this](int socket, const std::stop_token& stop) { Client(*this, socket).run(stop); }) {}

std::string ScriptedCamera::url() const {
  return fmt::format("rtsp://127.0.0.1:{}/stream", port());
}

std::vector<std::string> ScriptedCamera::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

}  // namespace cutwater::test
