#include <atomic>
#include <future>
#include <list>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "core/base/error.hpp"
#include "core/base/notifier.hpp"
#include "daemon/http/server/server.hpp"
#include "daemon/http/thread_pool.hpp"
#include "tests/support/port.hpp"
#include "tests/support/raw_client.hpp"
#include "tests/support/subprocess.hpp"
#include "tests/support/wait.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using daemon::HttpBody;
using daemon::HttpRequest;
using daemon::HttpResponse;

long thread_count() {
  return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
}

class HttpServing : public testing::Test {
 protected:
  void serve(daemon::HttpHandler handler) {
    server.emplace(daemon::ListenAddress{"127.0.0.1", port}, std::nullopt, std::move(handler));
  }

  const int port = free_port();
  daemon::ThreadPool pool{"test", 1};
  Notifier changed;
  std::atomic<int> count = 0;
  std::optional<daemon::HttpServer> server;
  std::list<RawClient> clients;
};

TEST_F(HttpServing, HundredsOfViewersWaitWithoutAThreadAndOutlastAFloodOfIdlers) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  const auto segment = std::make_shared<std::atomic<bool>>(false);
  serve([this, segment](const HttpRequest& request) {
    auto wait = [segment, subscription = changed.subscribe(request.wake)] {
      return *segment ? std::optional(HttpResponse{.body = "a segment", .for_viewer = true})
                      : std::nullopt;
    };
    ++count;
    return HttpResponse{.deferred = wait, .for_viewer = true};
  });
  const long threads = thread_count();
  for (int i = 0; i < 500; ++i) {
    clients.emplace_back(port, get_request("/"));
    if (i % 100 == 99) {
      ASSERT_TRUE(wait_until([&] { return count > i; }));
    }
  }
  std::list<RawClient> idlers;
  for (int i = 0; i < 300; ++i) idlers.emplace_back(port);
  ASSERT_TRUE(idlers.front().is_dropped());
  EXPECT_EQ(thread_count(), threads);

  *segment = true;
  changed.notify();
  for (RawClient& client : clients) ASSERT_TRUE(client.hears("a segment"));
}

TEST_F(HttpServing, AWakeUpNeedNotWaitForTheNextPoll) {
  // At one poll a second, these parts would take longer than the test waits.
  serve([this](const HttpRequest& request) {
    return HttpResponse{.stream = [this, &request]() -> std::optional<HttpBody> {
                          request.wake();
                          return ++count < 500 ? "" : "done";
                        },
                        .pool = &pool};
  });
  EXPECT_TRUE(RawClient(port, get_request("/")).hears("done"));
}

TEST_F(HttpServing, AStreamIsReadNoFasterThanItsClientReads) {
  const auto megabyte = std::make_shared<const std::string>(1 << 20, 'x');
  serve([this, megabyte](const HttpRequest&) {
    return HttpResponse{.stream = [this, megabyte]() -> std::optional<HttpBody> {
      return ++count <= 64 ? std::optional<HttpBody>(megabyte) : std::nullopt;
    }};
  });
  RawClient client(port, get_request("/"));
  ASSERT_TRUE(wait_until([&] { return count > 0; }));
  EXPECT_FALSE(wait_until([&] { return count > 16; }, 500ms));
  ASSERT_TRUE(client.is_dropped());
  EXPECT_EQ(std::ranges::count(client.heard().substr(client.heard().find("\r\n\r\n")), 'x'),
            64 << 20);
}

TEST_F(HttpServing, AClientCanTellAStreamThatBrokeOffFromAWholeOne) {
  serve([](const HttpRequest& request) {
    return HttpResponse{.body = "start", .stream = [&request]() -> std::optional<HttpBody> {
                          if (request.path == "/broken") throw Error("the disk failed");
                          return std::nullopt;
                        }};
  });
  const auto fetch = [&](const char* path) {
    return run({"curl", "-s", "--noproxy", "*", server->url() + path}).status;
  };
  EXPECT_EQ(fetch("/whole"), 0);
  EXPECT_EQ(fetch("/broken"), 18) << "curl's status for a partial transfer";
}

TEST_F(HttpServing, ARouteThatBlocksHoldsUpNoOtherAndOneThatThrowsSaysWhy) {
  std::promise<void> release;
  serve([this, released = release.get_future().share()](const HttpRequest& request) {
    if (request.path != "/slow") return HttpResponse{.body = "quick"};
    return daemon::run_on(pool, [this, released]() -> HttpResponse {
      ++count;
      released.wait();
      throw Error("the disk failed");
    });
  });
  RawClient slow(port, get_request("/slow"));
  EXPECT_TRUE(wait_until([&] { return count == 1; }));
  EXPECT_TRUE(RawClient(port, get_request("/")).hears("quick"));
  release.set_value();
  EXPECT_EQ(slow.status(), 500);
  EXPECT_TRUE(slow.hears("the disk failed"));
}

TEST_F(HttpServing, TheLimitOnAHeadHoldsWhenItComesLineByLine) {
  serve([](const HttpRequest& request) { return HttpResponse{.body = *request.parameter("a b")}; });
  RawClient client(port, "GET /?a%20b=1 HTTP/1.1\r\n");
  const std::string line = fmt::format("X-Padding: {:x<4000}\r\n", "");
  EXPECT_TRUE(wait_until([&] { return !client.send(line) || !client.heard().empty(); }));
  EXPECT_EQ(client.status(), 431);

  EXPECT_EQ(RawClient(port, get_request("/", fmt::format("X: {:x<9000}\r\n", ""))).status(), 400);
  EXPECT_EQ(RawClient(port, get_request("/%zz")).status(), 400);
  EXPECT_TRUE(RawClient(port, get_request("/?17&a%20b=+01%3A00")).hears("\r\n\r\n+01:00"));
}

}  // namespace
}  // namespace cutwater::test
