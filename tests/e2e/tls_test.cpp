#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/e2e/curl.hpp"
#include "tests/support/certificate.hpp"
#include "tests/support/player.hpp"
#include "tests/support/raw_client.hpp"

namespace cutwater::test {
namespace {

using testing::HasSubstr;

class Tls : public testing::Test {
 protected:
  /// Writes the config, and returns its path.
  std::filesystem::path configure(const std::string& http_tls, const std::string& rtsp_tls) const {
    return folder.write("config.yaml", fmt::format(R"(
http: {{listen: "127.0.0.1:{}", {}}}
rtsp: {{listen: "127.0.0.1:{}", {}}}
cameras: {{lobby: {{source: clip.mp4, loop: true, outputs: [rtsp]}}}}
)",
                                                   http_port, http_tls, rtsp_port, rtsp_tls));
  }

  static std::string tls(const std::string& chain, const std::string& key) {
    return fmt::format("tls: {{cert_file: {}, key_file: {}}}", chain, key);
  }

  /// Makes NAME.pem and NAME.key. Any certificate that it makes may sign others.
  void issue(const std::string& name, const std::string& issuer = "") const {
    Command command{
        "openssl", "req",         "-x509",       "-newkey",    "rsa:2048",
        "-nodes",  "-subj",       "/CN=" + name, "-addext",    "subjectAltName=IP:127.0.0.1",
        "-keyout", name + ".key", "-out",        name + ".pem"};
    if (!issuer.empty())
      command.insert(command.end(), {"-CA", issuer + ".pem", "-CAkey", issuer + ".key"});
    ASSERT_EQ(run(command, {.folder = folder.path()}).status, 0);
  }

  Reply https(const std::string& authority, const std::string& path,
              const std::string& method = "GET") const {
    return curl({"--cacert", folder / authority, "-X", method,
                 fmt::format("https://127.0.0.1:{}{}", http_port, path)});
  }

  bool rtsp_is_trusted_by(const std::string& authority) const {
    return run({"openssl", "s_client", "-verify_return_error", "-CAfile", folder / authority,
                "-connect", fmt::format("127.0.0.1:{}", rtsp_port)})
               .status == 0;
  }

  const TempFolder folder;
  const int http_port = free_port();
  const int rtsp_port = free_port();
};

TEST_F(Tls, BothListenersServeAChainAndTakeARenewalOnReload) {
  write_footage(folder / "clip.mp4", numbered_footage());
  issue("root");
  issue("middle", "root");
  issue("server", "middle");
  const std::string chain = read_file(folder / "server.pem") + read_file(folder / "middle.pem");
  folder.write("chain.pem", "\ufeff" + replaced(chain, "\n", "\r\n"));
  const std::string both = tls("chain.pem", "server.key");
  const Subprocess daemon({CUTWATER_PROGRAM, "run", "--config", configure(both, both)});

  ASSERT_TRUE(wait_until([&] {
    return https("root.pem", "/api/cameras/lobby/snapshot.jpg").status == 200;
  })) << daemon.errors();
  EXPECT_EQ(curl({fmt::format("http://127.0.0.1:{}/healthz", http_port)}).status, 0);
  EXPECT_TRUE(rtsp_is_trusted_by("root.pem"));
  const auto url = fmt::format("rtsps://127.0.0.1:{}/lobby", rtsp_port);
  EXPECT_THAT(https("root.pem", "/api/cameras").body, HasSubstr(url));
  const Player player(url);
  EXPECT_TRUE(player.plays());

  configure(both, "");
  EXPECT_THAT(https("root.pem", "/api/reload", "POST").body, HasSubstr("rtsp.tls"));
  configure(both, both);
  const std::string renewed = read_file(make_certificate(folder / "renewed.pem"));
  folder.write("chain.pem", renewed);
  EXPECT_EQ(https("root.pem", "/api/reload", "POST").status, 400);
  folder.write("server.key", renewed);
  EXPECT_EQ(https("root.pem", "/api/reload", "POST").status, 200);

  EXPECT_EQ(https("renewed.pem", "/healthz").status, 200);
  EXPECT_TRUE(rtsp_is_trusted_by("renewed.pem"));
  EXPECT_FALSE(rtsp_is_trusted_by("root.pem"));
  EXPECT_TRUE(player.plays());
}

TEST_F(Tls, APortWithoutItRefusesAGreetingWithoutWaitingForMore) {
  const RunningDaemon daemon("cameras: {a: {source: a.mp4}}");
  EXPECT_EQ(RawClient(daemon.http_port, "\x16\x03\x01\x02").status(), 400);
}

TEST_F(Tls, CheckNamesWhatIsWrongWithTheFiles) {
  issue("server");
  make_certificate(folder / "other.pem");
  output_of({"openssl", "pkey", "-in", folder / "server.key", "-aes256", "-passout", "pass:secret",
             "-out", folder / "locked.key"});
  const std::string certificate = read_file(folder / "server.pem");
  folder.write("cut.pem", certificate + certificate.substr(0, 300));

  for (const auto& [setting, problem] : std::map<std::string, std::string>{
           {tls("missing.pem", "server.key"), "missing.pem: No such file"},
           {tls("server.key", "server.pem"), "cert_file holds no certificate"},
           {tls("server.pem", "server.pem"), "key_file holds no private key"},
           {tls("server.pem", "other.pem"), "key_file is not the key of"},
           {tls("server.pem", "locked.key"), "key_file has a passphrase"},
           {tls("cut.pem", "server.key"), "cert_file is damaged"},
           {"tls: {cert_file: server.pem}", "key_file"}}) {
    for (const bool http : {true, false}) {
      const auto checked = cutwater({"check", configure(http ? setting : "", http ? "" : setting)});
      EXPECT_EQ(checked.status, 2) << setting;
      EXPECT_THAT(checked.errors, HasSubstr(problem));
    }
  }
}

}  // namespace
}  // namespace cutwater::test
