#include "ingest/live/packet_queue.hpp"

#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "ingest/rtsp/rtp_frames.hpp"
#include "media/ffmpeg/convert.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Frame `number` of a stream of 25 frames a second, in which every fifth is a keyframe.
Packet numbered(int number) {
  return {.pts = Duration(number),
          .keyframe = number % 5 == 0,
          .arrived = Clock::time_point(number * 40ms)};
}

struct Drained {
  std::vector<std::int64_t> numbers;
  int skipped = 0;
};

Drained drain(PacketQueue& queue) {
  Drained drained;
  for (PacketQueue::Delivery delivery; !delivery.ended;) {
    delivery = queue.pop({}, 1h);
    drained.skipped += delivery.skipped;
    if (delivery.packet) drained.numbers.push_back(delivery.packet->pts.count());
  }
  return drained;
}

TEST(PacketQueue, JoinsAtAKeyframeAndCountsNoLoss) {
  PacketQueue queue({});
  for (int number = 3; number < 8; ++number) queue.push(numbered(number));
  queue.close();
  const Drained drained = drain(queue);
  EXPECT_THAT(drained.numbers, ElementsAre(5, 6, 7));
  EXPECT_EQ(drained.skipped, 0);
}

TEST(PacketQueue, SkipsToAKeyframeWhenItsOldestIsTooOld) {
  PacketQueue queue({.age = 100ms});
  for (int number = 0; number < 7; ++number) queue.push(numbered(number));
  queue.close();
  const Drained drained = drain(queue);
  EXPECT_THAT(drained.numbers, ElementsAre(5, 6));
  EXPECT_EQ(drained.skipped, 5);
}

TEST(PacketQueue, GivesWhatItHoldsBeforeTheError) {
  PacketQueue queue({});
  queue.push(numbered(0));
  queue.close(std::make_exception_ptr(UsageError("first")));
  queue.close(std::make_exception_ptr(Error("second")));
  EXPECT_TRUE(queue.pop({}, 1h).packet);
  EXPECT_THROW(queue.pop({}, 1h), UsageError);
}

TEST(PacketQueue, AccountsForEveryPacketAndNeverBreaksAGroup) {
  constexpr int count = 5000;
  PacketQueue queue({.age = 1h, .packets = 7});
  const std::jthread camera([&] {
    std::mt19937 random(1);
    for (int number = 0; number < count; ++number) {
      queue.push(numbered(number));
      if (random() % 9 == 0) std::this_thread::yield();
    }
    queue.close();
  });
  const Drained drained = drain(queue);
  EXPECT_EQ(std::ssize(drained.numbers) + drained.skipped, count);
  std::int64_t last = -1;
  for (const std::int64_t number : drained.numbers) {
    ASSERT_TRUE(number == last + 1 || (number > last && number % 5 == 0)) << number;
    last = number;
  }
}

using Bytes = std::vector<std::uint8_t>;

TEST(RtpFrames, CountsOnPastTheWrapOfTimestampsAndSequenceNumbers) {
  RtpFrames frames(CodecId::mjpeg);
  const Bytes image{0xff, 0xd8};
  frames.on_sequence_number(0xffff);
  const Duration before = frames.assemble(image, 0xffff'fff0)->pts;
  frames.on_sequence_number(0);
  const auto after = frames.assemble(image, 0x10);
  EXPECT_EQ(ffmpeg::to_timestamp(after->pts - before, ffmpeg::video_clock), 0x20);
  EXPECT_FALSE(after->follows_loss);
  frames.on_sequence_number(2);
  EXPECT_TRUE(frames.assemble(image, 0x30)->follows_loss);
}

TEST(RtpFrames, JoinsLoneParameterSetsToTheNextPicture) {
  RtpFrames frames(CodecId::h264);
  const Bytes parameters{0, 0, 1, 0x67, 9};
  const Bytes predicted{0, 0, 1, 0x41, 9};
  EXPECT_FALSE(frames.assemble(parameters, 0));
  const auto first = frames.assemble(predicted, 0);
  EXPECT_EQ(first->payload.size(), 10);
  EXPECT_EQ(first->format->headers.size(), 5);
  EXPECT_FALSE(first->keyframe);
  EXPECT_FALSE(frames.assemble(parameters, 0));
  EXPECT_TRUE(frames.assemble(predicted, 0)->keyframe);
}

}  // namespace
}  // namespace cutwater::ingest
