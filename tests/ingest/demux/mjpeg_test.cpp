#include <array>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include "tests/ingest/known_clip.hpp"
#include "tests/support/tcp_server.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

constexpr int image_count = 5;

struct HttpQuirk {
  /// What stands for each image. {0} is the image, and {1} its size.
  std::string part = "--b\r\nContent-Type: image/jpeg\r\nContent-Length: {1}\r\n\r\n{0}\r\n";
  std::string preamble;
  std::string type = "multipart/x-mixed-replace; boundary=b";
  std::function<std::string(std::string)> edit_image = [](const std::string& image) {
    return image;
  };
};

/// Sends the clip's images once, and keeps the connection open.
void serve(const Clip& clip, const HttpQuirk& quirk, int socket, const std::stop_token& stop) {
  std::array<char, 4096> request{};
  recv(socket, request.data(), request.size(), 0);
  send_all(socket, fmt::format("HTTP/1.0 200 OK\r\nContent-Type: {}\r\n\r\n{}", quirk.type,
                               quirk.preamble));
  for (const Clip::Packet& packet : clip.packets) {
    const std::string image = quirk.edit_image(packet.bytes);
    const std::string part = fmt::format(fmt::runtime(quirk.part), image, image.size());
    for (std::size_t at = 0; at < part.size(); at += 211) send_all(socket, part.substr(at, 211));
    sleep_until(Clock::now() + 40ms, stop);
  }
  sleep_until(Clock::now() + patience, stop);
}

TEST(HttpMjpeg, EachImageComesAtItsLastByteHoweverItIsWrapped) {
  const KnownClip known({.codec = Codec::mjpeg, .size = {64, 48}, .frames = image_count});
  const std::map<std::string, HttpQuirk> quirks{
      {"plain", {}},
      {"no first boundary",
       {"Content-Type: image/jpeg\r\nContent-Length: {1}\r\n\r\n{0}\r\n--b\r\n"}},
      {"image first", {"{0}\r\n--b\r\nContent-Type: image/jpeg\r\n\r\n"}},
      {"no dashes, no length", {"b\nContent-type: image/jpg\n\n{0}"}},
      {"wrong length", {"--b\r\nContent-Length: 9{1}\r\n\r\n{0}\r\n"}},
      {"text parts", {"--b\r\nContent-Type: text/plain\r\n\r\nmotion\r\n--b\r\n\r\n{0}\r\n"}},
      {"starts in an image", {.preamble = known.clip->packets[0].bytes.substr(900)}},
      {"wrong type", {.preamble = "\r\n", .type = "text/html"}},
      {"bare images", {.part = "{0}", .type = "video/x-motion-jpeg"}},
      {"thumbnail",
       {.edit_image =
            [](std::string image) {
              return image.insert(2, "\xff\xe5\0\x09\xff\xd8\xff\xe0x\xff\xd9"s);
            }}},
      {"no end marker",
       {.edit_image = [](std::string image) { return image.erase(image.size() - 2); }}}};
  for (const auto& named : quirks) {
    SCOPED_TRACE(named.first);
    const TcpServer camera([&](int socket, const std::stop_token& stop) {
      serve(*known.clip, named.second, socket, stop);
    });
    const Watcher watcher(
        patient_settings(fmt::format("http://127.0.0.1:{}/video", camera.port())));
    const Seen seen = watcher.wait_for(
        [](const Seen& now) { return now.received == image_count || !now.downs.empty(); });
    EXPECT_THAT(seen.downs, testing::IsEmpty());
    EXPECT_FALSE(seen.dropped.contains(DropReason::damaged));
    for (const Frame& frame : seen.frames) EXPECT_TRUE(known.has(frame));
  }
}

}  // namespace
}  // namespace cutwater::test
