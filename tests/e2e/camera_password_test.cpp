// A misread password would become a host name, so all of these run in a private network.

#include <deque>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/e2e/camera_servers.hpp"
#include "tests/e2e/camera_site.hpp"
#include "tests/e2e/private_network.hpp"
#include "tests/support/certificate.hpp"
#include "tests/support/rtmp_gate.hpp"
#include "tests/support/tcp_server.hpp"

namespace cutwater::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Every password here has one of these in it, which no encoding changes.
const auto free_of_secrets = Not(testing::ContainsRegex("hunter|sesame"));

std::string with_login(const std::string& url, const std::string& password) {
  return replaced(url, "://", "://admin:" + password + "@");
}

void expect_no_secret_shown(const Site& site) {
  const Finished check = cutwater({"check", site.daemon.folder / "config.yaml"});
  EXPECT_EQ(check.status, 0);
  EXPECT_THAT(check.output + check.errors, free_of_secrets);
  EXPECT_THAT(site.daemon.process.output() + site.daemon.process.errors(), free_of_secrets);
  for (const char* route : {"/metrics", "/api/cameras", "/"}) {
    EXPECT_THAT(site.daemon.get(route).body, free_of_secrets) << route;
  }
}

TEST(CameraPassword, WorksAsItIsPasted) {
  in_private_network([] {
    const std::string raw = "hunter@ss#w/rd 100%: \"sesame";
    const std::string encoded = "hunter%40ss%23w%2Frd%20100%25%3A%20%22sesame";
    const auto clip = Clip::make(plain_footage());
    const TestCamera basic(clip, {.user = "admin", .password = raw});
    const TestCamera digest(clip, {.user = "admin", .password = raw, .digest = true});
    const WebCamera web(raw);
    const TempFolder folder;
    const std::string files[] = {folder.write("unix", raw + "\n"),
                                 folder.write("windows", "\ufeff" + raw + "\r\n")};

    Site::Cameras cameras;
    for (const auto& [name, url] : {std::pair<std::string, std::string>{"basic", basic.url()},
                                    {"digest", digest.url()},
                                    {"http", local_url("http", web.port(), "/video")}}) {
      cameras[name + "_raw"] = from(with_login(url, raw));
      cameras[name + "_encoded"] = from(with_login(url, encoded));
      cameras[name + "_key"] = from(url, fmt::format("user: admin, password: '{}'", raw));
      cameras[name + "_file"] =
          from(url, "user: admin, password_file: " + files[name == "digest" ? 1 : 0]);
    }
    const Site site(cameras);
    EXPECT_TRUE(site.all_play());
    expect_no_secret_shown(site);

    const Finished probe = cutwater({"probe", with_login(digest.url(), raw)});
    EXPECT_THAT(probe.output + probe.errors, AllOf(HasSubstr("160x120"), free_of_secrets));
  });
}

TEST(CameraPassword, ReachesAnRtmpServerUnchanged) {
  in_private_network([] {
    const std::string password = "hunter@2: 100%+&=";
    const RtmpGate gate("admin", password);
    const std::string url = local_url("rtmp", gate.port(), "/live/sesame");
    const Site site({{"raw", from(with_login(url, password))},
                     {"encoded", from(with_login(url, "hunter%402%3A%20100%25+&="))},
                     {"wrong", from(with_login(url, "hunter2"))},
                     {"anonymous", from(url)}});
    EXPECT_TRUE(site.logs("raw", RtmpGate::welcome));
    EXPECT_TRUE(site.logs("encoded", RtmpGate::welcome));
    EXPECT_TRUE(site.is_down("wrong", "access denied: the user or the password is wrong"));
    EXPECT_TRUE(site.is_down("anonymous", "wants a user and a password"));
    expect_no_secret_shown(site);
  });
}

/// Passes connection number $1 on to the port $2, and all others to $3. It counts in the file $4.
constexpr const char* diverter = R"sh(
echo >>"$4"
if [ "$(wc -l <"$4")" -eq "$1" ]; then port=$2; else port=$3; fi
exec socat - "TCP:127.0.0.1:$port")sh";

TEST(CameraPassword, EveryConnectionOfAnRtmpsLoginIsVerified) {
  in_private_network([] {
    const TempFolder folder;
    const auto trusted = make_certificate(folder / "trusted.pem");
    output_of({"mount", "--bind", trusted, "/etc/ssl/certs/ca-certificates.crt"});
    const RtmpGate gate("admin", "hunter2");
    std::atomic<int> calls_ended = 0, calls_with_data = 0;
    const TcpServer impostor([&](int socket, const std::stop_token&) {
      char byte = 0;
      if (read(socket, &byte, 1) > 0) ++calls_with_data;
      ++calls_ended;
    });
    const TlsFront genuine(gate.port(), trusted);
    const TlsFront forged(impostor.port(), make_certificate(folder / "forged.pem"));
    const TestCamera camera(Clip::make(plain_footage()));
    ASSERT_TRUE(
        wait_until([&] { return is_listening(genuine.port) && is_listening(forged.port); }));

    std::deque<Subprocess> servers;
    const auto url_diverting = [&](int connection) {
      const int port = free_port();
      const std::string name = std::to_string(port);
      servers.emplace_back(Command{
          "socat", fmt::format("TCP-LISTEN:{},bind=127.0.0.1,fork", port),
          fmt::format("EXEC:sh {} {} {} {} {}", folder.write(name + ".sh", diverter).string(),
                      connection, forged.port, genuine.port, (folder / name).string())});
      return with_login(local_url("rtmps", port, "/live/a"), "hunter2");
    };
    Site::Cameras cameras;
    for (const int connection : {2, 3}) {
      cameras[fmt::format("source{}", connection)] = from(url_diverting(connection));
      cameras[fmt::format("push{}", connection)] =
          from(camera, fmt::format("outputs: [push: {{url: '{}'}}]", url_diverting(connection)));
    }
    const Site site(cameras);
    EXPECT_TRUE(wait_until([&] { return calls_ended == 4; })) << calls_ended;
    EXPECT_EQ(calls_with_data, 0);
    EXPECT_TRUE(site.logs("source3", "certificate"));
  });
}

TEST(CameraPassword, StaysOutOfEveryFailuresMessage) {
  in_private_network([] {
    const std::string password = "hunter@ss#w/rd";
    const TestCamera camera(Clip::make(plain_footage()),
                            {.user = "admin", .password = "hunter%41"});
    const WebCamera web(password);
    web.folder.write("a.m3u8",
                     "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nsesame.ts\n#EXT-X-ENDLIST\n");
    const auto srt = StreamServer::srt(write_footage(web.folder / "a.mp4"), "open-sesame");
    const int closed = free_port();
    struct Failure {
      std::string url, cause;
    };
    const std::map<std::string, Failure> failures{
        {"escape", {with_login(camera.url(), "hunter%41"), "write a literal % as %25"}},
        {"http_denied",
         {with_login(local_url("http", web.port(), "/video"), "hunter2"), "access denied"}},
        {"segment", {with_login(local_url("http", web.port(), "/a.m3u8"), password), "segment"}},
        {"in_path", {local_url("rtsp", closed, "/user=admin&password=hunter2"), "refused"}},
        {"bare_token", {local_url("rtsp", closed, "/sesame;auth=hunter"), "refused"}},
        {"in_query", {local_url("http", closed, "/video?pwd=hunter2"), "refused"}},
        {"stream_key", {local_url("rtmp", closed, "/live/sesame"), "refused"}},
        {"rtsp_name", {with_login("rtsp://camera.invalid/a", password), "camera.invalid"}},
        {"http_name", {with_login("http://camera.invalid/a", password), "resolve"}},
        {"srt", {local_url("srt", srt.port, "?passphrase=shut-sesame"), "passphrase"}}};
    Site::Cameras cameras;
    for (const auto& [name, failure] : failures) cameras[name] = from(failure.url);
    const Site site(cameras);
    for (const auto& [name, failure] : failures) {
      EXPECT_TRUE(site.is_down(name, failure.cause)) << name;
      const Finished probe = cutwater({"probe", failure.url});
      EXPECT_EQ(probe.status, 1) << name;
      EXPECT_THAT(probe.output + probe.errors, free_of_secrets);
    }
    expect_no_secret_shown(site);
    EXPECT_THAT(site.daemon.process.errors(), Not(HasSubstr("SRT:"))) << "libsrt's own log";
  });
}

TEST(CameraPassword, OneThatCannotWorkIsRefusedWithItsCause) {
  in_private_network([] {
    const TempFolder folder;
    for (const auto& [settings, cause] :
         {std::pair{from("rtsp://admin:x@hunter/y@127.0.0.1/a"), "where the URL's password ends"},
          {from("rtsp://admin:12/hunter@127.0.0.1:port/a"), "where the URL's password ends"},
          {from("rtmp://admin:hunter%2F2@127.0.0.1/live/a"), "cannot hold /, ? or #"},
          {from("rtmp://127.0.0.1/live/a", "user: admin, password: 'hunter#2'"),
           "cannot hold /, ? or #"},
          {from("srt://127.0.0.1:9000", "password: hunter2"), "10 to 79 characters"}}) {
      const Finished check =
          cutwater({"check", folder.write("a.yaml", "cameras: {a: {" + settings + "}}")});
      EXPECT_EQ(check.status, 2) << settings;
      EXPECT_THAT(check.errors, AllOf(HasSubstr(cause), free_of_secrets));
    }
  });
}

}  // namespace
}  // namespace cutwater::test
