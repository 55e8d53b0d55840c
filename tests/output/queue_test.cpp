// The queues in front of encoders and destinations. ThreadSanitizer runs this file too.

#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/bounded_queue.hpp"
#include "output/fanout/queued_sink.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;

TEST(BoundedQueue, ManySendersLoseOnlyWhatTheyAreToldOfAndKeepTheirOrder) {
  constexpr int senders = 3;
  constexpr int each = 5000;
  BoundedQueue<std::pair<int, int>> queue(8);
  std::atomic<int> pushed_out = 0;
  std::jthread post_office([&] {
    {
      std::array<std::jthread, senders> threads;
      for (int sender = 0; sender < senders; ++sender) {
        threads.at(sender) = std::jthread([&, sender] {
          for (int number = 1; number <= each; ++number) {
            if (!queue.put({sender, number})) ++pushed_out;
          }
        });
      }
    }
    queue.close();
  });

  std::array<int, senders> last{};
  int taken = 0;
  while (const auto item = queue.take(patience)) {
    EXPECT_LT(std::exchange(last.at(item->first), item->second), item->second);
    ++taken;
  }
  EXPECT_TRUE(queue.finished());
  EXPECT_EQ(taken + pushed_out, senders * each);
}

/// Hands each packet to a function.
class FakeWriter final : public output::BlockingWriter {
 public:
  explicit FakeWriter(std::function<void(const Packet&)> write) : write_(std::move(write)) {}

  bool write(const Packet& packet) override {
    write_(packet);
    return true;
  }
  void close() override {}
  void abandon() override {}

 private:
  std::function<void(const Packet&)> write_;
};

class QueuedSinkTest : public testing::Test {
 protected:
  void open(std::function<void(const Packet&)> write) {
    sink.emplace(
        std::make_unique<FakeWriter>(std::move(write)),
        output::QueuedSink::Options{.queued_frames = 7, .container = {"test", {CodecId::h264}}},
        output::SinkContext{"lobby",
                            {},
                            nullptr,
                            std::make_shared<output::OutputReporter>("lobby", "record", tally)});
  }

  /// Every fifth is a keyframe.
  void deliver(long number) {
    sink->offer({.format = format,
                 .payload = payload,
                 .dts = Duration(number),
                 .keyframe = number % 5 == 0});
  }

  /// Waits for all that was delivered.
  void close() {
    sink->finish(Clock::now() + patience);
    sink.reset();
  }

  static void expect_whole_groups(const std::vector<long>& written) {
    long last = -1;
    for (const long number : written) {
      ASSERT_TRUE(number == last + 1 || (number > last && number % 5 == 0)) << number;
      last = number;
    }
  }

  const std::shared_ptr<const StreamFormat> format = std::make_shared<StreamFormat>();
  const Payload payload{std::string("frame")};
  Tally tally;
  std::optional<output::QueuedSink> sink;
};

TEST_F(QueuedSinkTest, EveryPacketIsWrittenOrCountedAndNoGroupIsBroken) {
  constexpr long count = 20'000;
  std::vector<long> written;
  open([&](const Packet& packet) { written.push_back(packet.dts.count()); });
  {
    const std::jthread api([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        EXPECT_TRUE(sink->wants_frames() && sink->reporter().error().empty());
        std::this_thread::sleep_for(100us);
      }
    });
    std::mt19937 random(1);
    for (long number = 0; number < count; ++number) {
      deliver(number);
      if (random() % 50 == 0) std::this_thread::sleep_for(10us);
    }
  }
  close();
  EXPECT_EQ(std::ssize(written) + tally.dropped, count);
  expect_whole_groups(written);
}

TEST_F(QueuedSinkTest, ADestinationThatFailsStartsAgainOnAKeyframe) {
  std::vector<long> written;
  std::atomic<int> writes = 0;
  open([&](const Packet& packet) {
    if (++writes % 13 == 0) throw Error("the disk is full");
    written.push_back(packet.dts.count());
  });
  const auto deadline = Clock::now() + patience;
  for (long number = 0; writes < 45 && Clock::now() < deadline; ++number) {
    deliver(number);
    std::this_thread::sleep_for(200us);
  }
  close();
  EXPECT_GE(writes, 45);
  EXPECT_EQ(tally.last_error(), "the disk is full");
  expect_whole_groups(written);
}

}  // namespace
}  // namespace cutwater::test
