#include "core/net/url.hpp"

#include <gmock/gmock.h>

#include "core/base/error.hpp"

namespace cutwater {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Url parse(const std::string& text) { return Url::parse(text, {"rtsp", "rtmp", "srt"}); }

TEST(Url, SplitsIntoItsParts) {
  EXPECT_EQ(parse(" RTSP://admin:p@ss@127.0.0.1:1/a?b=c\r\n"),
            (Url{"rtsp", "admin", "p@ss", "127.0.0.1", 1, "/a?b=c"}));
  EXPECT_EQ(parse("rtsp://a%20b:p%40ss@[::1]"), (Url{"rtsp", "a b", "p@ss", "::1", {}, "", true}));
  EXPECT_EQ(parse("rtsp://me:secret@[::1]:554/a").location(), "rtsp://[::1]:554/a");
  EXPECT_EQ(parse("rtsp://[::1]/a").server(), "[::1]");
}

TEST(Url, RefusalsNameTheCauseAndNoSecret) {
  const std::initializer_list<std::pair<std::string, std::string>> cases{
      {"me:hunter2@127.0.0.1", "must start with rtsp:// or rtmp:// or srt://"},
      {"http://me:hunter2@127.0.0.1", "not http"},
      {"rtsp://me:hunter2@", "no valid host"},
      {"rtsp://me:hunter2@127.0.0.1:65536", "from 1 to 65535"},
      {"rtsp://me:1/hunter2@127.0.0.1", "write @ as %40"},
      {"rtmp://me:hunter2" + std::string(53, 'x') + "@127.0.0.1/a", "49 bytes"},
      {"srt://:hunter2@127.0.0.1:1", "10 to 79"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT([&url = text] { parse(url); },
                ThrowsMessage<UsageError>(AllOf(HasSubstr(cause), Not(HasSubstr("hunter2")))));
  }
}

TEST(Url, TakesAParameterOutOfTheQuery) {
  Url url = parse("srt://127.0.0.1:1?streamid=%23!::r=a&latency=20");
  EXPECT_EQ(url.take_parameter("passphrase"), std::nullopt);
  EXPECT_EQ(url.take_parameter("streamid"), "#!::r=a");
  EXPECT_EQ(url.location(), "srt://127.0.0.1:1?latency=20");
}

}  // namespace
}  // namespace cutwater
