#include "tests/support/rtmp_gate.hpp"

#include <array>

#include <fmt/core.h>
#include <gio/gio.h>

#include "core/base/error.hpp"
#include "core/base/owned.hpp"
#include "tests/support/port.hpp"

namespace cutwater::test {
namespace {

using namespace std::string_literals;

constexpr std::size_t handshake_bytes = 1536;
constexpr std::size_t chunk_bytes = 128;

std::string digest(const std::string& text) {
  const Owned<GChecksum, g_checksum_free> md5(g_checksum_new(G_CHECKSUM_MD5));
  g_checksum_update(md5.get(), reinterpret_cast<const guchar*>(text.data()), std::ssize(text));
  std::array<guint8, 16> bytes{};
  gsize size = bytes.size();
  g_checksum_get_digest(md5.get(), bytes.data(), &size);
  return Owned<char, g_free>(g_base64_encode(bytes.data(), size)).get();
}

/// A short string in AMF, less its type.
std::string amf_string(const std::string& text) {
  return "\0"s + static_cast<char>(text.size()) + text;
}

class RtmpPeer {
 public:
  RtmpPeer(GIOStream* stream, GCancellable* cancel) : stream_(stream), cancel_(cancel) {}

  /// Shakes hands, and returns the `connect` command that follows.
  std::string handshake() {
    read(1 + handshake_bytes);
    write('\3' + std::string(2 * handshake_bytes, '\0'));
    read(handshake_bytes);
    const std::string header = read(12);
    const std::size_t size = 256 * static_cast<guint8>(header[5]) + static_cast<guint8>(header[6]);
    std::string command = read(std::min(size, chunk_bytes));
    while (command.size() < size)
      command += read(1 + std::min(size - command.size(), chunk_bytes)).substr(1);
    return command;
  }

  void refuse(const std::string& why) {
    const std::string first_call = "\0\x3f\xf0\0\0\0\0\0\0"s;
    const std::string reply = '\2' + amf_string("_error") + first_call + "\5\3" +
                              amf_string("description") + '\2' + amf_string(why) + "\0\0\x09"s;
    write("\3\0\0\0\0\0"s + static_cast<char>(reply.size()) + "\x14\0\0\0\0"s + reply);
  }

 private:
  /// Zeros stand in for what a client that has hung up did not send.
  std::string read(std::size_t size) {
    std::string bytes(size, '\0');
    g_input_stream_read_all(g_io_stream_get_input_stream(stream_), bytes.data(), size, nullptr,
                            cancel_, nullptr);
    return bytes;
  }

  void write(const std::string& bytes) {
    g_output_stream_write_all(g_io_stream_get_output_stream(stream_), bytes.data(), bytes.size(),
                              nullptr, cancel_, nullptr);
  }

  GIOStream* stream_;
  GCancellable* cancel_;
};

/// A login takes three connections: a bare one, one with the user, and one with the proof.
std::string refusal_for(const std::string& command, const std::string& user,
                        const std::string& password) {
  if (command.find("authmod=") == std::string::npos) return "code=403 need auth; authmod=adobe";
  const auto challenge = command.find("challenge=");
  if (challenge == std::string::npos) {
    return "authmod=adobe ?reason=needauth&salt=S&challenge=C&user=" + user;
  }
  const std::string proof =
      digest(digest(user + "S" + password) + "C" + command.substr(challenge + 10, 8));
  return command.find("response=" + proof) != std::string::npos
             ? RtmpGate::welcome
             : "authmod=adobe ?reason=authfailed";
}

}  // namespace

RtmpGate::RtmpGate(const std::string& user, const std::string& password) : port_(free_port()) {
  Owned<GSocketListener, g_object_unref> listener(g_socket_listener_new());
  const Owned<GSocketAddress, g_object_unref> address(
      g_inet_socket_address_new_from_string("127.0.0.1", port_));
  if (!g_socket_listener_add_address(listener.get(), address.get(), G_SOCKET_TYPE_STREAM,
                                     G_SOCKET_PROTOCOL_TCP, nullptr, nullptr, nullptr)) {
    throw Error(fmt::format("the RTMP gate cannot listen on port {}", port_));
  }
  thread_ = std::jthread([=, listener = std::move(listener)](const std::stop_token& stop) {
    const Owned<GCancellable, g_object_unref> cancel(g_cancellable_new());
    const std::stop_callback on_stop(stop, [&] { g_cancellable_cancel(cancel.get()); });
    while (const Owned<GSocketConnection, g_object_unref> call{
        g_socket_listener_accept(listener.get(), nullptr, cancel.get(), nullptr)}) {
      RtmpPeer peer(G_IO_STREAM(call.get()), cancel.get());
      peer.refuse(refusal_for(peer.handshake(), user, password));
    }
  });
}

}  // namespace cutwater::test
