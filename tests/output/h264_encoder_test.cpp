// The choice among the H.264 back ends, with stand-ins for those that need a GPU.

#include "output/encode/h264_encoder.hpp"

#include <set>

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "output/encode/keyframe_schedule.hpp"
#include "tests/output/rig.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using namespace output;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A back end with room for `limit` sessions, as a GeForce card's NVENC has.
struct FakeBackend {
  class Session final : public H264Session {
   public:
    Session(FakeBackend& backend, const StreamFormat& format)
        : backend_(backend), format_(std::make_shared<const StreamFormat>(format)) {
      ++backend_.open;
    }
    ~Session() override { --backend_.open; }

    const char* name() const override { return backend_.name; }
    std::vector<Packet> drain() override { return {}; }
    std::vector<Packet> encode(const Picture&, Duration time, bool keyframe) override {
      if (backend_.fails) throw Error("out of memory");
      return {{.format = format_, .pts = time, .dts = time, .keyframe = keyframe}};
    }

   private:
    FakeBackend& backend_;
    std::shared_ptr<const StreamFormat> format_;
  };

  std::unique_ptr<H264Session> operator()(const SessionSettings& settings) {
    ++attempts;
    if (open >= limit) throw Error("OpenEncodeSessionEx failed: incompatible client key (21)");
    if (settings.format.size.width > widest) throw Error("too wide");
    return std::make_unique<Session>(*this, settings.format);
  }

  const char* name;
  int limit = 100;
  int widest = 8192;
  int open = 0;
  int attempts = 0;
  bool fails = false;
};

class H264Choice : public testing::Test {
 protected:
  void use_retry_delay(Duration delay) {
    backends.emplace(
        H264Backends::Openers{std::ref(nvenc), std::ref(builtin), open_x264, delay, delay});
  }

  void SetUp() override { use_retry_delay(1h); }

  std::unique_ptr<Encoder> make(EncoderChoice choice = EncoderChoice::automatic,
                                H264Use use = H264Use::live, std::optional<int> device = 0) {
    return make_h264_encoder({{.encoder = choice}, use, device}, *backends);
  }

  /// Encodes a picture, and says what did that.
  static std::string name_of(Encoder& encoder, Size size = small) {
    encoder.encode(flat_picture(size, 100), {}, true);
    return encoder.name();
  }

  FakeBackend nvenc{.name = "nvenc", .limit = 2, .widest = 4096};
  FakeBackend builtin{.name = "builtin"};
  std::optional<H264Backends> backends;
};

TEST_F(H264Choice, StreamsPastTheNvencLimitSpillOverToTheBuiltinEncoder) {
  std::vector<std::unique_ptr<Encoder>> encoders;
  std::vector<std::string> names;
  for (int camera = 0; camera < 5; ++camera) {
    names.push_back(name_of(*encoders.emplace_back(make())));
    EXPECT_EQ(encoders.back()->memory(), Memory::device);
  }
  EXPECT_THAT(names, testing::ElementsAre("nvenc", "nvenc", "builtin", "builtin", "builtin"));
  EXPECT_EQ(nvenc.attempts, 3);
}

TEST_F(H264Choice, NvencByNameSaysWhyAndDoesNotAskTheDriverForEachFrame) {
  nvenc.limit = 1;
  const auto first = make(EncoderChoice::nvenc);
  const auto second = make(EncoderChoice::nvenc);
  EXPECT_EQ(name_of(*first), "nvenc");
  for (int frame = 0; frame < 30; ++frame) {
    EXPECT_THAT([&] { name_of(*second); },
                ThrowsMessage<Error>(AllOf(HasSubstr("limit"), HasSubstr("client key"))));
  }
  EXPECT_EQ(nvenc.attempts, 2);
  EXPECT_EQ(builtin.attempts, 0);
  first->close();
  EXPECT_EQ(name_of(*second), "nvenc");
}

TEST_F(H264Choice, ARefusalIsNotFinal) {
  use_retry_delay(0s);
  nvenc.limit = 0;
  const auto encoder = make();
  EXPECT_EQ(name_of(*encoder), "builtin");
  nvenc.limit = 1;
  EXPECT_EQ(name_of(*encoder), "builtin") << "a running stream keeps its encoder";
  encoder->close();
  EXPECT_EQ(name_of(*encoder), "nvenc");
}

TEST_F(H264Choice, OneCamerasSizeDoesNotKeepOthersOffNvenc) {
  EXPECT_EQ(name_of(*make(), {5000, 16}), "builtin");
  EXPECT_EQ(name_of(*make()), "nvenc");
}

TEST_F(H264Choice, AutoMovesOnFromABackEndThatFailsWhileEncoding) {
  nvenc.fails = builtin.fails = true;
  const auto encoder = make();
  EXPECT_THROW(name_of(*encoder), Error);
  EXPECT_THROW(name_of(*encoder), Error);
  EXPECT_EQ(name_of(*encoder), "x264");
  EXPECT_EQ(nvenc.open + builtin.open, 0);
}

TEST_F(H264Choice, AStreamThatFellBackToX264ReturnsToTheGpu) {
  use_retry_delay(0s);
  nvenc.limit = builtin.limit = 0;
  const auto encoder = make();
  EXPECT_EQ(name_of(*encoder), "x264");
  builtin.limit = 1;
  EXPECT_EQ(name_of(*encoder), "builtin");
}

TEST_F(H264Choice, LiveX264Deblocks) {
  const auto encoder = make(EncoderChoice::software);
  const Packet first = encoder->encode(flat_picture(small, 100), {}, true).at(0);
  EXPECT_THAT(std::string(first.payload.bytes()),
              HasSubstr("deblock=1"));  // x264 lists its options.
}

TEST_F(H264Choice, AutoTakesX264OnACpuAndForAFileWithoutNvenc) {
  EXPECT_EQ(name_of(*make(EncoderChoice::automatic, H264Use::live, std::nullopt)), "x264");
  EXPECT_EQ(nvenc.attempts, 0);
  EXPECT_EQ(make(EncoderChoice::automatic, H264Use::file)->memory(), Memory::device);
  use_retry_delay(1h);
  nvenc.limit = 0;
  const auto file = make(EncoderChoice::automatic, H264Use::file);
  EXPECT_EQ(file->memory(), Memory::host);
  EXPECT_EQ(name_of(*file), "x264");
}

TEST(KeyframeSchedule, SpreadsCamerasThatStartTogetherAndKeepsTheInterval) {
  std::multiset<int> keyframes;
  for (int camera = 0; camera < 120; ++camera) {
    KeyframeSchedule schedule(2s, KeyframeSchedule::next_stagger());
    std::vector<int> own;
    for (int frame = 0; frame <= 180; ++frame) {
      const Duration time = frame * 33'333'333ns;
      if (!schedule.is_due(time)) continue;
      schedule.on_keyframe(time);
      own.push_back(frame);
    }
    ASSERT_LE(own.at(1), 60);
    ASSERT_EQ(own.at(2) - own.at(1), 60);
    keyframes.insert(own.begin() + 1, own.end());
  }
  for (const int frame : keyframes) EXPECT_LE(keyframes.count(frame), 4) << frame;
}

}  // namespace
}  // namespace cutwater::test
