#include "ingest/address.hpp"

#include <array>
#include <random>

#include <gmock/gmock.h>

#include "core/base/error.hpp"

namespace cutwater::ingest {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
using Kind = Address::Kind;

TEST(Address, TellsTheKindsApart) {
  EXPECT_EQ(Address::parse("rtsps://[::1]:322/a").kind, Kind::rtsp);
  EXPECT_EQ(Address::parse(" RTSP://127.0.0.1/A\r").location, "rtsp://127.0.0.1/A");
  EXPECT_EQ(Address::parse("srt://127.0.0.1:9000?mode=caller").kind, Kind::network);
  EXPECT_EQ(Address::parse("/dev/video2").kind, Kind::device);
  EXPECT_EQ(Address::parse("-").kind, Kind::standard_input);
  EXPECT_EQ(Address::parse("12:30 gate.mp4"), (Address{.location = "12:30 gate.mp4"}));
  EXPECT_EQ(Address::parse("file:///tmp/a%20b.mp4"), (Address{.location = "/tmp/a b.mp4"}));
}

TEST(Address, TakesPasswordsAsPeoplePasteThem) {
  const std::initializer_list<std::pair<std::string, std::string>> cases{
      {"p@ss#w/rd", "p@ss#w/rd"},
      {"p%40ss%23w%2Frd", "p@ss#w/rd"},
      {"100%", "100%"},
      {"a:b c", "a:b c"},
      {"@@", "@@"},
      {"why?not", "why?not"},
      {"пароль", "пароль"},
      {"a+b", "a+b"},
      {"123", "123"}};
  for (const auto& [written, meant] : cases) {
    EXPECT_EQ(Address::parse("rtsp://admin:" + written + "@127.0.0.1:554/main"),
              (Address{Kind::rtsp, "rtsp://127.0.0.1:554/main", "admin", meant}));
  }
}

TEST(Address, LeavesAnAtSignInThePathAlone) {
  EXPECT_EQ(Address::parse("http://127.0.0.1/cam@2"),
            (Address{Kind::network, "http://127.0.0.1/cam@2"}));
}

TEST(Address, RefusesWhatItCannotReadWithoutQuotingIt) {
  const std::initializer_list<std::pair<std::string, std::string>> cases{
      {"rtsp://admin:x@hunter2/y@127.0.0.1/main", "%40"},
      {"rtsp://admin:12/hunter2@127.0.0.1/main", "%40"},
      {"rtsp://admin:hunter2", "no valid host"},
      {"rtps://admin:hunter2@127.0.0.1", "not rtps"},
      {"rtsp:/admin:hunter2@127.0.0.1", "://"},
      {"admin:hunter2@127.0.0.1/main", "://"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT([&url = text] { Address::parse(url); },
                ThrowsMessage<UsageError>(AllOf(HasSubstr(cause), Not(HasSubstr("hunter2")))));
  }
}

TEST(Address, ShowsOnlyTheSchemeTheHostAndThePort) {
  for (const char* rest :
       {"", "/", "/main", "/psw=b", "/a;auth=b", "/0123abcd", "?p=b", "/a?p=/b"}) {
    EXPECT_EQ(Address::parse(std::string("rtsp://a:b@[::1]:554") + rest).shown(),
              "rtsp://[::1]:554");
  }
  EXPECT_EQ(Address::parse("/srv/a?b.mp4").shown(), "/srv/a?b.mp4");
}

TEST(Address, ScrubsALibrarysMessage) {
  const Address address = Address::parse("http://admin:p ss@127.0.0.1/t0k%21en/a.m3u8?key=v4lue");
  EXPECT_EQ(address.scrubbed("cannot open " + address.with_credentials() + " with p ss"),
            "cannot open http://127.0.0.1 with ***");
  EXPECT_EQ(address.scrubbed("failed on 'https://u:p@127.0.0.2:8/signed/1.ts?s=2'; v4lue, t0k!en"),
            "failed on 'https://127.0.0.2:8'; ***, ***");
}

TEST(Address, LeavesNoGapsThatSpellAShortSecret) {
  EXPECT_EQ(Address::parse("rtmp://127.0.0.1/live/a").scrubbed("cannot play /live/a"),
            "cannot play /***/***");
}

/// Up to ten of the characters that mean something in a URL, or that are often mishandled.
std::string odd_text(std::mt19937& random) {
  constexpr std::string_view alphabet = "@@//::#?%%[]&=+*\\ a14.\xc3\xa9";
  std::string text;
  for (auto length = random() % 11; length > 0; --length)
    text += alphabet[random() % alphabet.size()];
  return text;
}

TEST(Address, NeverShowsAPasswordEvenIfTheHostIsMistyped) {
  constexpr std::array schemes{"rtsp", "https", "rtmp", "rtps"};
  constexpr std::array ends{"127.0.0.1", "[::1]:554/a?b=c", "127.0.0.1:port/a", "127.0.0.1 /a",
                            "",          "127.0.0.1/a@b"};
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::string before = odd_text(random);
    const std::string url = std::string(schemes.at(round % schemes.size())) + "://admin:" + before +
                            "hunter" + odd_text(random) + "@" +
                            ends.at(round / schemes.size() % ends.size());
    std::string said;
    try {
      const Address address = Address::parse(url);
      said = address.location + address.scrubbed("cannot open " + address.with_credentials());
      ++accepted;
    } catch (const UsageError& error) {
      said = error.what();
    }
    ASSERT_THAT(said, Not(HasSubstr("hunter"))) << url;
  }
  EXPECT_GT(accepted, 500);
}

TEST(Address, NeverMistakesPartOfAPasswordForTheHost) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    Address meant{Kind::rtsp, "rtsp://127.0.0.1:554/main", "admin", odd_text(random)};
    ASSERT_EQ(Address::parse(meant.with_credentials()), meant) << meant.password;
    try {
      const Address raw = Address::parse("rtsp://admin:" + meant.password + "@127.0.0.1:554/main");
      ASSERT_EQ(raw.location, meant.location) << meant.password;
      ASSERT_TRUE(raw.password == meant.password || raw.password_was_decoded) << meant.password;
      ++accepted;
    } catch (const UsageError& error) {
      ASSERT_THAT(error.what(), HasSubstr("where the URL's password ends"));
    }
  }
  EXPECT_GT(accepted, 2700);
}

}  // namespace
}  // namespace cutwater::ingest
