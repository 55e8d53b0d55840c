// A stream whose encoder works in the background, as the builtin one does on a GPU.

#include "output/fanout/encoded_stream.hpp"

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "output/encode/h264_encoder.hpp"
#include "tests/output/rig.hpp"
#include "tests/support/wait.hpp"

namespace cutwater::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Stands for the GPU. It holds one picture until the test lets that finish.
class HeldEncoder {
 public:
  class Session final : public output::H264Session {
   public:
    Session(HeldEncoder& held, const output::SessionSettings& settings)
        : held_(held), format_(std::make_shared<const StreamFormat>(settings.format)) {
      held_.on_ready_ = settings.on_ready;
    }

    const char* name() const override { return "builtin"; }
    bool busy() const override { return packet_.has_value(); }
    std::vector<Packet> drain() override { return {}; }

    std::vector<Packet> encode(const Picture&, Duration time, bool keyframe) override {
      EXPECT_FALSE(busy()) << "a live stream has one picture in progress";
      packet_ = {.format = format_,
                 .pts = time,
                 .dts = time,
                 .keyframe = std::exchange(is_new_, false) || keyframe};
      held_.state_ = State::working;
      return {};
    }

    std::vector<Packet> collect() override {
      if (held_.state_ == State::working) return {};
      if (held_.state_.exchange(State::idle) == State::failed) throw Error("the GPU is full");
      return {*std::exchange(packet_, std::nullopt)};
    }

   private:
    HeldEncoder& held_;
    std::shared_ptr<const StreamFormat> format_;
    std::optional<Packet> packet_;
    bool is_new_ = true;
  };

  bool has_picture() const { return state_ == State::working; }
  void await_picture() const {
    ASSERT_TRUE(wait_until([&] { return has_picture(); }));
  }
  void finish() { end_as(State::finished); }
  void fail() { end_as(State::failed); }

 private:
  enum class State { idle, working, finished, failed };

  void end_as(State state) {
    await_picture();
    const output::OnPacketReady on_ready = on_ready_;
    state_ = state;
    on_ready();
  }

  std::atomic<State> state_ = State::idle;
  output::OnPacketReady on_ready_;
};

/// Keeps the numbers of the frames that it gets. Read them once its stream is gone.
class NumberSink final : public output::Sink {
 public:
  explicit NumberSink(Tally& tally)
      : Sink({"lobby",
              {},
              nullptr,
              std::make_shared<output::OutputReporter>("lobby", "record", tally)}) {}

  bool wants_frames() const override { return true; }
  bool needs_keyframe() const override { return false; }
  bool shows_no_signal() const override { return false; }
  void finish(Clock::time_point) override { finished = true; }

  std::vector<long> frames, keyframes;
  std::atomic<bool> finished = false;

 private:
  void deliver(const Packet& packet) override {
    EXPECT_FALSE(finished);
    frames.push_back(packet.pts / frame_interval);
    if (packet.keyframe) keyframes.push_back(frames.back());
  }
};

class BackgroundEncoding : public testing::Test {
 protected:
  BackgroundEncoding() {
    const auto make = [this](const output::Encoding& encoding, std::optional<int> device,
                             output::OnPacketReady on_ready) {
      return make_h264_encoder({encoding, output::H264Use::live, device, std::move(on_ready)},
                               backends);
    };
    stream.emplace(output::Encoding{.encoder = output::EncoderChoice::builtin}, std::nullopt, tally,
                   make);
    stream->sinks().add(sink);
  }

  void offer(int frame) {
    stream->offer(result_of(flat_picture(small, 100), frame), {}, Clock::now());
  }

  Tally tally;
  HeldEncoder encoder;
  output::H264Backends backends{{.builtin = [this](const output::SessionSettings& settings) {
    return std::make_unique<HeldEncoder::Session>(encoder, settings);
  }}};
  NumberSink sink{tally}, late_sink{tally};
  std::optional<output::EncodedStream> stream;
};

TEST_F(BackgroundEncoding, PicturesWaitTheirTurnAndArriveInOrder) {
  for (int frame = 0; frame < 3; ++frame) offer(frame);
  for (int frame = 0; frame < 3; ++frame) encoder.finish();
  stream.reset();
  EXPECT_THAT(sink.frames, ElementsAre(0, 1, 2));
  EXPECT_EQ(tally.encoded, 3);
  EXPECT_EQ(tally.dropped, 0);
}

TEST_F(BackgroundEncoding, AStopWaitsForThePictureInProgressAndCountsThoseThatComeLater) {
  offer(0);
  encoder.await_picture();
  stream->stop();
  offer(1);
  EXPECT_FALSE(sink.finished);
  encoder.finish();
  stream.reset();
  EXPECT_TRUE(sink.finished);
  EXPECT_THAT(sink.frames, ElementsAre(0));
  EXPECT_EQ(tally.dropped, 1);
}

TEST_F(BackgroundEncoding, ASinkGetsNoPictureThatWasMadeBeforeItWasAdded) {
  offer(0);
  encoder.await_picture();
  offer(1);
  stream->sinks().add(late_sink);
  offer(2);
  for (int frame = 0; frame < 3; ++frame) encoder.finish();
  stream.reset();
  EXPECT_THAT(sink.frames, ElementsAre(0, 1, 2));
  EXPECT_THAT(late_sink.frames, ElementsAre(2));
}

TEST_F(BackgroundEncoding, AFailureIsReportedAndCountedAndTheStreamStartsAgain) {
  offer(0);
  encoder.finish();
  offer(1);
  encoder.fail();
  ASSERT_TRUE(wait_until([&] { return !tally.last_error().empty(); }));
  EXPECT_THAT(tally.last_error(), HasSubstr("the GPU is full"));

  // The encoder is left alone for a while, and the frames of that time are counted too.
  int frame = 1;
  ASSERT_TRUE(wait_until([&] {
    if (tally.dropped == frame) offer(++frame);
    return encoder.has_picture();
  }));
  encoder.finish();
  stream.reset();
  EXPECT_THAT(sink.frames, ElementsAre(0, frame));
  EXPECT_THAT(sink.keyframes, ElementsAre(0, frame));
  EXPECT_EQ(tally.dropped, frame - 1);
}

}  // namespace
}  // namespace cutwater::test
