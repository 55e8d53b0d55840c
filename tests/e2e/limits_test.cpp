// Each stated limit is reached, and refused one step beyond.

#include <deque>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "tests/e2e/lobby.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

/// `count` lines made from `pattern`, which may hold `{0}` for the line's number.
std::string lines(int count, const char* pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i) + '\n';
  return text;
}

void expect_limit(int limit, const std::function<std::string(int)>& config_with,
                  const std::string& message) {
  const TempFolder folder;
  const Finished within = cutwater({"check", folder.write("c.yaml", config_with(limit))});
  EXPECT_EQ(within.status, 0) << within.errors;
  const Finished beyond =
      cutwater({"run", "--config", folder.write("c.yaml", config_with(limit + 1))});
  EXPECT_EQ(beyond.status, 2);
  EXPECT_THAT(beyond.errors, HasSubstr(message));
}

const std::string one_camera = "cameras:\n  a:\n    source: a.mp4\n";

TEST(Limits, OfAConfig) {
  expect_limit(
      1024, [](int count) { return "cameras:\n" + lines(count, "  c{0}: {{source: a.mp4}}"); },
      "there must be 1 to 1024 cameras, not 1025");
  expect_limit(
      1 << 20, [](int bytes) { return fmt::format("{:#<{}}", one_camera, bytes); },
      "larger than the limit of 1 MiB");
  expect_limit(
      32,
      [](int depth) {
        return one_camera + "x-deep: " + std::string(depth - 1, '[') + std::string(depth - 1, ']');
      },
      "nested more than 32 levels deep");
}

TEST(Limits, OfACamera) {
  const auto with = [](const std::string& key, const char* item) {
    return [=](int count) { return one_camera + "    " + key + ":\n" + lines(count, item); };
  };
  expect_limit(64, with("stages", "      - sobel"), "at most 64 stages");
  expect_limit(64, with("stages: [graphcut]\n    zones", "      z{0}: {{}}"), "at most 64 zones");
  expect_limit(32, with("outputs", "      - rtsp: {{name: o{0}, path: p{0}}}"), "at most 32");
}

TEST(Limits, OfAPicture) {
  const TempFolder folder;
  const auto process = [&](Size size) {
    const std::string header = fmt::format("P5 {} {} 255\n", size.width, size.height);
    return cutwater({"process", folder.write("a.pgm", header + std::string(size.area(), 'x')), "-o",
                     "null", "--stage", "sobel"});
  };
  for (const Size size : {Size{8192, 2}, Size{2, 8192}}) EXPECT_EQ(process(size).status, 0);
  for (const Size size : {Size{8193, 2}, Size{2, 8193}}) {
    const Finished refused = process(size);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.errors, HasSubstr("and the limit is 8192x8192"));
  }
}

/// A viewer who takes a place and never plays. Hundreds of real players would not fit here.
class PausedViewer {
 public:
  PausedViewer(int port, const std::string& url) {
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    const std::string request = fmt::format(
        "SETUP {}/stream=0 RTSP/1.0\r\nCSeq: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n\r\n",
        url);
    EXPECT_EQ(send(socket_, request.data(), request.size(), MSG_NOSIGNAL), request.size());
  }
  PausedViewer(const PausedViewer&) = delete;
  PausedViewer& operator=(const PausedViewer&) = delete;
  ~PausedViewer() { close(socket_); }

  bool is_admitted() const {
    std::string answer(12, '\0');
    recv(socket_, answer.data(), answer.size(), MSG_PEEK | MSG_DONTWAIT);
    return answer == "RTSP/1.0 200";
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

TEST(Limits, OfViewers) {
  Lobby lobby("[rtsp]", {.size = {64, 48}, .frame_rate = 10, .frames = 10});
  const std::string url = lobby.daemon.rtsp_url("lobby");
  const Player first(url, {"-rtsp_transport", "tcp"});
  ASSERT_TRUE(first.plays(1));
  std::deque<PausedViewer> crowd;
  for (int wave = 0; wave < 7; ++wave) {
    for (int i = 0; i < 511 / 7; ++i) crowd.emplace_back(lobby.daemon.rtsp_port, url);
    ASSERT_TRUE(wait_until([&] { return std::ranges::all_of(crowd, &PausedViewer::is_admitted); }));
  }
  EXPECT_EQ(lobby.output("rtsp").viewers, 512);

  const Command one_more{"ffprobe", "-fpsprobesize", "0", url};
  EXPECT_NE(run(one_more).status, 0);
  EXPECT_THAT(lobby.daemon.process.errors(),
              HasSubstr("refused a viewer, since 512 are connected"));
  EXPECT_TRUE(first.plays());
  crowd.pop_back();
  EXPECT_TRUE(wait_until([&] { return run(one_more).status == 0; }));
  EXPECT_EQ(lobby.daemon.stop(), 0);
}

}  // namespace
}  // namespace cutwater::test
