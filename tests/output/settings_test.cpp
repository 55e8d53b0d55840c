#include "output/settings.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/settings/setting.hpp"
#include "output/events/settings.hpp"
#include "stages/stages.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using namespace output;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

std::vector<OutputSettings> read(const std::string& yaml, bool has_mask = true) {
  return OutputsReader().read(Setting::parse(yaml, "config"),
                              lobby_with(has_mask ? "[graphcut]" : "[]"));
}

std::string refusal(const std::string& yaml, bool has_mask = true) {
  return refusal_of([&] { read(yaml, has_mask); });
}

Url push_target(const std::string& url) {
  return std::get<Push>(read("[push: {url: '" + url + "'}]").at(0).kind).url;
}

EventSettings read_events(const std::string& yaml) {
  return EventSettings::read(Setting::parse(yaml, "config"));
}

TEST(OutputSettings, ABareRtspServesThePictureUnderTheCamerasName) {
  EXPECT_EQ(read("[rtsp]"), (std::vector<OutputSettings>{{"rtsp", {}, Rtsp{"lobby"}, "lobby"}}));
}

TEST(OutputSettings, ReadsEveryKind) {
  const auto outputs = read(R"(
- rtsp: {name: mask, path: /site/lobby, view: mask, codec: mjpeg, encoder: software, bitrate: 4M}
- record: {dir: /video, segment: 10s, keep: 7d, max_size: 50GB, when: motion, before: 2s, after: 3s}
- push: {url: "RTMP://user:secret@127.0.0.1:1935/live/key"}
- shm: {path: /run/lobby}
)");
  const Encoding mask{View::mask, CodecId::mjpeg, EncoderChoice::software, 4'000'000, true};
  const Record record{"/video", 10s, 7 * 24h, 50'000'000'000, Record::When::motion, 2s, 3s};
  const Push push{{"rtmp", "user", "secret", "127.0.0.1", 1935, "/live/key"}};
  EXPECT_EQ(outputs,
            (std::vector<OutputSettings>{{"mask", mask, Rtsp{"site/lobby"}, "site/lobby"},
                                         {"record", {}, record},
                                         {"push", {}, push},
                                         {"shm", {.codec = CodecId::raw}, Shm{"/run/lobby"}}}));
}

TEST(OutputSettings, RefusalsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[rstp]", "rtsp"},
      {"[rtsp, rtsp: {path: other}]", "already has an output named rtsp"},
      {"[rtsp, rtsp: {name: second}]", "already has the RTSP path /lobby"},
      {"[rtsp: {path: a/../b}]", "must be names"},
      {"[rtsp: {path: 'a ! b'}]", "must be names"},
      {"[rtsp: {path: /}]", "must be names"},
      {"[rtsp: {codec: mjpeg, encoder: nvenc}]", "NVENC does not encode MJPEG"},
      {"[rtsp: {codec: mjpeg, encoder: builtin}]", "does not encode MJPEG"},
      {"[rtsp: {codec: mjpeg, qp: 20}]", "only to H.264"},
      {"[rtsp: {qp: 52}]", "51"},
      {"[rtsp: {qp: 20, bitrate: 4M}]", "cannot go with a bitrate"},
      {"[rtsp: {keyframe_interval: 0s}]", "keyframe_interval"},
      {"[rtsp: {bitrate: 4000}]", "10k"},
      {"[rtsp: {view: source, max_fps: 5}]", "cannot go with `view: source`"},
      {"[rtsp: {view: source, stages: [median]}]", "cannot go with `view: source`"},
      {"[rtsp: {view: source, bitrate: 1M}]", "cannot go with `view: source`"},
      {"[rtsp: {unredacted: true}]", "only with `view: source`"},
      {"[rtsp: {stages: [graphcut]}]", "cannot make a mask"},
      {"[hls: {codec: mjpeg}]", "does not carry MJPEG"},
      {"[hls, hls: {name: second}]", "already has the HLS path /lobby"},
      {"[shm: {path: /run/a, view: source}]", "own packets"},
      {"[shm: {path: /run/a, audio: true}]", "audio"},
      {"[record: {dir: /video, zones: [door]}]", "only with when: motion"},
      {"[record: {dir: /video, when: motion, zones: [dor]}]", "door"},
      {"[record]", "dir"},
      {"[record: {dir: /video, before: 5s}]", "only with when: motion"},
      {"[push]", "needs url or url_file"},
      {"[push: {url: 'file:///video.ts'}]", "must start with rtsp://"},
      {"[push: {url: 'srt://127.0.0.1'}]", "needs a port"},
      {"[push: {url: 'rtmp://127.0.0.1/a', codec: mjpeg}]", "do not carry MJPEG"},
      {"[shm: {path: /run/a, codec: h264}]", "codec"},
      {fmt::format("[shm: {{path: /{:a<200}}}]", ""), "at most 107 bytes"},
  };
  for (const auto& [yaml, cause] : cases) EXPECT_THAT(refusal(yaml), HasSubstr(cause)) << yaml;
}

TEST(OutputSettings, MasksAndMotionNeedAGraphcut) {
  EXPECT_THAT(refusal("[rtsp: {view: mask}]", false), HasSubstr("graphcut"));
  EXPECT_THAT(refusal("[record: {dir: /video, when: motion}]", false), HasSubstr("graphcut"));
}

TEST(OutputSettings, TheSourceBesideAStageThatHidesMustBeCalledUnredacted) {
  for (const std::string stage : {"redact", "cutout"}) {
    const auto read_beside = [&](const std::string& yaml) {
      return OutputsReader().read(Setting::parse(yaml, "config"),
                                  lobby_with("[graphcut, " + stage + "]"));
    };
    EXPECT_THAT(refusal_of([&] { read_beside("[rtsp: {view: source}]"); }),
                HasSubstr("`" + stage + "` stage hides; add `unredacted: true`"));
    EXPECT_TRUE(read_beside("[rtsp: {view: source, unredacted: true}]").at(0).unredacted);
  }
  EXPECT_EQ(refusal("[rtsp: {view: source}]"), "");
}

TEST(OutputSettings, ARedactionInAnOutputPreparesTheModelAsOneOfTheCamerasDoes) {
  const auto model = Setting::parse("[graphcut]", "config").items();
  const auto model_for = [&](const std::string& stages) {
    return read_trunk_stages(model, {read("[rtsp: {stages: " + stages + "}]").at(0).branch.stages});
  };
  EXPECT_TRUE(model_for("[redact]").at(0) == lobby_with("[graphcut, redact]").stages.at(0));
  EXPECT_FALSE(model_for("[redact]") == lobby_with().stages);
  EXPECT_TRUE(model_for("[redact: {foreground: false, polygons: [[[0, 0], [1, 0], [1, 1]]]}]") ==
              lobby_with().stages);
}

TEST(OutputSettings, TwoCamerasCannotShareAPathOrTheirRecordings) {
  OutputsReader reader;
  const auto refusal_for = [&](const std::string& camera, const std::string& yaml) {
    return refusal_of([&] { reader.read(Setting::parse(yaml, "config"), {camera}); });
  };
  EXPECT_EQ(refusal_for("a", "[rtsp, record: {dir: /video, name: b_c}]"), "");
  EXPECT_EQ(refusal_for("b", "[rtsp, record: {dir: /video, name: b_c}]"), "");
  EXPECT_THAT(refusal_for("c", "[rtsp: {path: a}]"), HasSubstr("output rtsp of camera a"));
  EXPECT_THAT(refusal_for("a_b", "[record: {dir: /video/, name: c}]"), HasSubstr("/video/a_b_c_"));
}

TEST(OutputSettings, APasswordMayBePastedAsItIs) {
  for (const std::string password : {"p@ssw0rd", "p#ssw0rd", "p/ssw0rd", "p%ssw0rd"}) {
    EXPECT_EQ(push_target("rtsp://me:" + password + "@127.0.0.1:1/a"),
              (Url{"rtsp", "me", password, "127.0.0.1", 1, "/a"}));
    EXPECT_EQ(read_events("mqtt: {url: 'mqtt://me:" + password + "@127.0.0.1'}").mqtt->password,
              password);
  }
}

TEST(OutputSettings, AnAmbiguousPasswordIsExplainedAndNeverRepeated) {
  for (const std::string password : {"1/ssw0rd", "p@ssw0rd/x"}) {
    const std::string message = refusal("[push: {url: 'rtsp://me:" + password + "@127.0.0.1/a'}]");
    EXPECT_THAT(message, HasSubstr("write @ as %40")) << password;
    EXPECT_THAT(message, Not(HasSubstr("ssw0rd")));
  }
}

TEST(OutputSettings, AnRtmpPasswordThatFfmpegWouldCutOffIsRefused) {
  EXPECT_THAT(refusal(fmt::format("[push: {{url: 'rtmp://me:{:x<60}@127.0.0.1/a'}}]", "")),
              HasSubstr("nor more than 49 bytes"));
}

TEST(OutputSettings, OnlyAnRtmpLoginIsDecodedForFfmpeg) {
  const auto url_of = [](const std::string& url) {
    const Url target = push_target(url);
    return with_login(target.location(), target.user, target.password);
  };
  EXPECT_EQ(url_of("rtmp://me:p%40ss%25@127.0.0.1/a%20b"), "rtmp://me:p@ss%@127.0.0.1/a%20b");
  EXPECT_EQ(url_of("rtsp://me:p%40ss%25@127.0.0.1/a"), "rtsp://me:p%40ss%25@127.0.0.1/a");
  EXPECT_THAT(refusal("[push: {url: 'rtmp://me:a%2Fb@127.0.0.1/a'}]"),
              HasSubstr("cannot hold /, ? or #"));
}

TEST(EventSettings, ReadsTheFileAndTheBroker) {
  const EventSettings events =
      read_events("{file: /log/events, mqtt: {url: 'mqtts://me:p%40ss@127.0.0.1', instance: box}}");
  EXPECT_EQ(events.file, EventFileSettings{"/log/events"});
  EXPECT_EQ(events.mqtt, (MqttSettings{"127.0.0.1", 8883, true, {}, "me", "p@ss", "box"}));
  EXPECT_EQ(read_events("{file: {path: /events, max_size: 2MB}}").file->max_size, 2'000'000);
}

TEST(EventSettings, RefusalsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{url: '127.0.0.1:1883'}", "must start with mqtt://"},
      {"{url: 'mqtt://127.0.0.1', password: x}", "needs a user"},
      {"{url: 'mqtt://me@127.0.0.1', user: you}", "not both"},
      {"{url: 'mqtt://127.0.0.1', ca_file: /ca}", "only to an mqtts://"},
      {"{url: 'mqtts://127.0.0.1', ca_file: /no/such/file}", "cannot read /no/such/file"},
  };
  for (const auto& refused : cases) {
    EXPECT_THAT(refusal_of([&] { read_events("mqtt: " + refused.first); }),
                HasSubstr(refused.second));
  }
}

}  // namespace
}  // namespace cutwater::test
