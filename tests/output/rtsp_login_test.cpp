#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/output/rig.hpp"
#include "tests/support/raw_client.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

std::string md5(const std::string& text) {
  const TempFolder folder;
  return output_of({"md5sum", folder.write("text", text)}).substr(0, 32);
}

class RtspLogin : public testing::Test {
 protected:
  RtspLogin() { camera.play(); }

  /// Sends a DESCRIBE, and returns the headers of its answer.
  std::string describe(RawClient& client, const std::string& path,
                       const std::string& headers = "") {
    client.send(fmt::format("DESCRIBE {} RTSP/1.0\r\nCSeq: {}\r\n{}\r\n", server.url(path),
                            ++sequence, headers));
    const std::string mark = fmt::format("CSeq: {}\r\n", sequence);
    std::size_t at = 0;
    EXPECT_TRUE(wait_until([&] {
      at = client.heard().find(mark);
      return client.heard().find("\r\n\r\n", at) != std::string::npos;
    }));
    return client.heard().substr(client.heard().rfind("RTSP/1.0", at));
  }

  /// The header with which the main login answers a challenge, for a DESCRIBE of that path.
  std::string answer(const std::string& challenge, const std::string& path) const {
    const std::string nonce = challenge.substr(challenge.find("nonce=\"") + 7, 32);
    const std::string uri = server.url(path);
    return fmt::format(
        "Authorization: Digest username=\"me\", realm=\"cutwater\", nonce=\"{}\", uri=\"{}\", "
        "response=\"{}\"\r\n",
        nonce, uri, md5(md5("me:cutwater:sesame") + ':' + nonce + ':' + md5("DESCRIBE:" + uri)));
  }

  output::RtspServer server{{.port = 0, .access = {.main = Login{"me", "sesame"}}}};
  OutputRig camera{"[rtsp, rtsp: {name: other, path: other}]", &server};
  int sequence = 0;
};

TEST_F(RtspLogin, ADigestAnswerOpensOneStreamOnOneConnection) {
  RawClient client(server.port());
  const std::string overheard = answer(describe(client, "lobby"), "lobby");
  EXPECT_THAT(describe(client, "lobby", overheard), HasSubstr("200 OK"));

  RawClient second(server.port());
  const std::string refusal = describe(second, "lobby", overheard);
  EXPECT_THAT(refusal, testing::AllOf(HasSubstr("401"), HasSubstr("stale=TRUE")));
  EXPECT_THAT(describe(second, "lobby", answer(refusal, "lobby")), HasSubstr("200 OK"));

  EXPECT_THAT(describe(client, "other", overheard), HasSubstr("401"));
}

TEST_F(RtspLogin, AClientMayAnswerOnANewConnectionOnce) {
  RawClient first(server.port());
  const std::string header = answer(describe(first, "lobby"), "lobby");
  for (const char* status : {"200 OK", "401"}) {
    RawClient next(server.port());
    EXPECT_THAT(describe(next, "lobby", header), HasSubstr(status));
  }
}

TEST_F(RtspLogin, GStreamerPlaysWithDigest) {
  // Its exit status says nothing, since rtspsrc can fail its own PAUSE while it shuts down.
  const Finished player =
      run({"gst-launch-1.0", "rtspsrc", "location=" + server.url("lobby"), "user-id=me",
           "user-pw=sesame", "latency=0", "!", "fakesink", "num-buffers=5"},
          {.environment = {"LC_ALL=C"}});
  EXPECT_THAT(player.output, HasSubstr("Got EOS")) << player.errors;
  EXPECT_GT(camera.tally.sent, 0);
}

TEST(StreamAccess, DuringAReloadOpensOnlyWhatBothConfigsDo) {
  const Login main{"me", "sesame"};
  const Login nvr{"nvr", "hello"};
  const StreamAccess before{main, {{nvr, {"kept", "taken"}}}, {"open", "closed"}};
  const StreamAccess after{main, {{nvr, {"kept", "given", "closed"}}}, {"open", "opened"}};
  EXPECT_EQ(after.within(before), (StreamAccess{main, {{nvr, {"kept", "closed"}}}, {"open"}}));
  EXPECT_EQ(StreamAccess{}.within(before), before);
  EXPECT_EQ(after.within({}), after);
}

}  // namespace
}  // namespace cutwater::test
