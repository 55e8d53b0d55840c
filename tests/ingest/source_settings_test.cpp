#include "ingest/source_settings.hpp"

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "tests/support/temp_folder.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

SourceSettings read(const std::string& camera, const std::string& defaults = "{}") {
  return SourceSettings::read(Setting::parse(camera, "camera"),
                              Setting::parse(defaults, "defaults"));
}

TEST(SourceSettings, ACamerasOwnSettingsReplaceTheDefaults) {
  const SourceSettings settings =
      read("{source: 'rtsp://127.0.0.1/a', stall_timeout: 500ms, decoder: software, max_fps: 7.5}",
           "{stall_timeout: 9s, transport: udp, loop: true, user: all, password: shared}");
  EXPECT_EQ(settings,
            (SourceSettings{.address = {Address::Kind::rtsp, "rtsp://127.0.0.1/a", "all", "shared"},
                            .transport = Transport::udp,
                            .decoder = DecoderChoice::software,
                            .stall_timeout = 500ms,
                            .max_fps = 7.5,
                            .loop = true}));
  const Address own =
      read("source: rtsp://me:mine@127.0.0.1/a", "{user: all, password: x}").address;
  EXPECT_EQ(own.user + ":" + own.password, "me:mine");
}

TEST(SourceSettings, PathsStartAtTheConfigsFolder) {
  const test::TempFolder folder;
  folder.write("secret", "p%40ss word\r\n");
  const auto load = [&](const char* yaml) {
    return SourceSettings::read(Setting::load(folder.write("config.yaml", yaml))).address;
  };
  EXPECT_EQ(load("source: clip.mp4").location, folder / "clip.mp4");
  EXPECT_EQ(load("{source: 'rtsp://me@127.0.0.1/', password_file: secret}").password,
            "p%40ss word");
}

TEST(SourceSettings, MistakesAreNamedWithoutThePassword) {
  const std::initializer_list<std::pair<std::string, std::string>> cases{
      {"{user: a}", "source"},
      {"source: rtps://a:hunter2@127.0.0.1/", "not rtps"},
      {"{source: 'rtsp://a:hunter2@127.0.0.1/', password: other}", "another password"},
      {"{source: 'rtsp://127.0.0.1/', password: hunter2}", "needs a `user`"},
      {"{source: a.mp4, max_fps: 0}", "max_fps"},
      {"{source: a.mp4, transport: tpc}", "tcp"},
      {"{source: a.mp4, ca_file: /no/such.pem}", "missing"}};
  for (const auto& [camera, cause] : cases) {
    EXPECT_THAT([&yaml = camera] { read(yaml); },
                ThrowsMessage<UsageError>(AllOf(HasSubstr(cause), Not(HasSubstr("hunter2")))));
  }
}

}  // namespace
}  // namespace cutwater::ingest
