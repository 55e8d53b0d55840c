// Who may see which output's picture, live or in a clip. The white half of the source is secret.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/curl.hpp"
#include "tests/e2e/luma.hpp"
#include "tests/e2e/reloading.hpp"
#include "tests/support/clip.hpp"
#include "tests/support/raw_client.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

class OutputPreview : public testing::Test {
 protected:
  static Reply get(const RunningDaemon& daemon, const std::string& file,
                   const std::string& login = "manager:one") {
    const auto url = fmt::format("http://127.0.0.1:{}/api/cameras{}", daemon.http_port, file);
    return curl(login.empty() ? Command{url} : Command{url, "-u", login});
  }

  /// The first frame of a picture or a clip, once the daemon has one.
  Luma frame_of(const RunningDaemon& daemon, const std::string& file) const {
    Reply reply;
    EXPECT_TRUE(wait_until([&] { return (reply = get(daemon, file)).status == 200; }))
        << reply.body;
    return decode(folder.write("reply", reply.body), 1).at(0);
  }

  const std::string auth = R"(
auth:
  user: manager
  password: one
  viewers: {nvr: {password: two, paths: [raw]}}
  public: [lobby]
)";
  const std::string as_manager = "Authorization: Basic bWFuYWdlcjpvbmU=\r\n";
  const std::string redaction =
      "[redact: {foreground: false, style: fill, polygons: [[[0, 0], [0.6, 0], [0.6, 1], [0, "
      "1]]]}]";
  TempFolder folder;
  const std::string cameras = fmt::format(
      R"(
cameras:
  lobby:
    source: {}
    loop: true
    stall_timeout: 60s
    stages: {}
    outputs:
      - rtsp: {{name: raw, path: raw, view: source, unredacted: true}}
      - rtsp: {{name: small, stages: [crop: {{box: [0, 0, 0.5, 1]}}, scale: {{width: 40}}]}}
      - record: {{name: evidence, dir: evidence, view: source, unredacted: true}}
)",
      write_footage(folder / "a.mp4",
                    {.size = {160, 120},
                     .frames = 10,
                     .source = "color=black:s=160x120,drawbox=0:0:80:120:white:fill"})
          .string(),
      redaction);
  const std::string clip = "/lobby/clip.mp4?from=2000-01-01T00:00:00Z&to=2200-01-01T00:00:00Z";
  const std::string raw_stream = "/api/cameras/lobby/stream.mjpeg?output=raw";
};

TEST_F(OutputPreview, ShowsEachOutputsOwnPictureAndTheSourceOnlyByName) {
  const RunningDaemon daemon(auth + cameras);
  EXPECT_GT(frame_of(daemon, "/lobby/snapshot.jpg?output=raw").mean(), 100);
  EXPECT_LT(frame_of(daemon, "/lobby/snapshot.jpg").mean(), 20);
  const Luma small = frame_of(daemon, "/lobby/snapshot.jpg?output=small");
  EXPECT_EQ(small.size, (Size{40, 60}));
  EXPECT_LT(small.mean(), 20);
  EXPECT_EQ(get(daemon, "/lobby/snapshot.jpg?view=source").status, 400);

  const auto outputs = nlohmann::json::parse(get(daemon, "").body).at(0).at("outputs");
  EXPECT_EQ(outputs[0]["unredacted"], true);
  EXPECT_EQ(outputs[1]["unredacted"], false);
  EXPECT_EQ(outputs[1]["box"].dump(), "[0.0,0.0,0.5,1.0]");

  EXPECT_GT(frame_of(daemon, clip + "&output=evidence").mean(), 100);
  const Reply unnamed = get(daemon, clip);
  EXPECT_EQ(unnamed.status, 403);
  EXPECT_THAT(unnamed.body, HasSubstr("name the output"));

  // The viewer may watch `raw` over RTSP, and anyone may watch `small`.
  for (const std::string& file :
       {std::string("/lobby/snapshot.jpg?output=small"), clip + "&output=evidence"}) {
    EXPECT_EQ(get(daemon, file, "").status, 401) << file;
  }
  for (const std::string& file :
       {std::string("/lobby/stream.mjpeg?output=raw"), clip + "&output=evidence"}) {
    EXPECT_EQ(get(daemon, file, "nvr:two").status, 401) << file;
  }
}

TEST_F(OutputPreview, NothingUnredactedIsServedOnceAReloadRemovesTheLogin) {
  RunningDaemon daemon(auth + cameras);
  frame_of(daemon, clip + "&output=evidence");
  RawClient watcher(daemon.http_port,
                    get_request(raw_stream, as_manager + "Connection: close\r\n"));
  ASSERT_TRUE(watcher.hears("image/jpeg"));
  ASSERT_TRUE(reload(daemon, cameras));
  EXPECT_TRUE(watcher.is_dropped());
  for (const std::string& file :
       {std::string("/lobby/snapshot.jpg?output=raw"),
        std::string("/lobby/stream.mjpeg?output=evidence"), clip + "&output=evidence"}) {
    const Reply reply = get(daemon, file, "");
    EXPECT_EQ(reply.status, 403) << file;
    EXPECT_THAT(reply.body, HasSubstr("main login")) << file;
  }
}

TEST_F(OutputPreview, AStreamOfTheSourceEndsWhenAReloadAddsRedaction) {
  RunningDaemon daemon(auth +
                       replaced(replaced(cameras, redaction, "[]"), ", unredacted: true", ""));
  frame_of(daemon, "/lobby/snapshot.jpg?output=raw");
  RawClient watcher(daemon.http_port,
                    get_request(raw_stream, as_manager + "Connection: close\r\n"));
  ASSERT_TRUE(watcher.hears("image/jpeg"));
  ASSERT_TRUE(reload(daemon, auth + cameras));
  EXPECT_TRUE(watcher.is_dropped());
  EXPECT_LT(frame_of(daemon, "/lobby/snapshot.jpg?output=small").mean(), 20);
}

}  // namespace
}  // namespace cutwater::test
