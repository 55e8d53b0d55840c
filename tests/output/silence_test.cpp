#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "output/fanout/silence_filler.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;

std::shared_ptr<const StreamFormat> aac_at_48_khz(int layout) {
  return std::make_shared<StreamFormat>(
      StreamFormat{.codec = CodecId::aac,
                   .sample_rate = 48'000,
                   .channels = layout == 7 ? 8 : layout,
                   .headers = {'\x11', static_cast<char>(0x80 | layout << 3)}});
}

TEST(Silence, DecodesInEveryLayoutOfAac) {
  const TempFolder folder;
  for (int layout = 1; layout <= 7; ++layout) {
    const auto format = aac_at_48_khz(layout);
    const std::string frame(output::silent_packet(format)->payload.bytes());
    const std::size_t size = 7 + frame.size();
    std::string stream;
    for (int count = 0; count < 10; ++count) {
      // The header of ADTS.
      for (const std::size_t byte :
           std::initializer_list<std::size_t>{0xff, 0xf1, 0x4cU | layout >> 2, (layout & 3U) << 6,
                                              size >> 3, size << 5 | 0x1f, 0xfc})
        stream += static_cast<char>(byte);
      stream += frame;
    }
    const Finished ffmpeg = run({"ffmpeg", "-v", "error", "-f", "aac", "-i",
                                 folder.write("a.aac", stream), "-f", "s8", "-"});
    EXPECT_EQ(ffmpeg.errors, "") << layout;
    EXPECT_TRUE(ffmpeg.output == std::string(10UL * 1024 * format->channels, '\0')) << layout;
  }
}

TEST(Silence, NeverReplacesSoundThatComesLateBetweenRarePictures) {
  output::SilenceFiller filler(*output::silent_packet(aac_at_48_khz(1)));
  std::vector<Packet> track;
  for (Duration now{}; now < 10s; now += 100ms) {
    if (now % 2s == 0s) filler.after_picture(now, track);
    filler.add_sound({.dts = now - 200ms, .duration = 100ms}, track);
  }
  EXPECT_THAT(track, testing::AllOf(testing::SizeIs(100),
                                    testing::Each(testing::Field(&Packet::duration, 100ms))));
}

}  // namespace
}  // namespace cutwater::test
