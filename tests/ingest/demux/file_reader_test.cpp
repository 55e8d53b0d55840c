#include "ingest/file_reader.hpp"

#include <algorithm>
#include <future>
#include <iterator>
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "tests/ingest/ffmpeg_tool.hpp"
#include "tests/ingest/watcher.hpp"
#include "tests/support/clip.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;
using std::filesystem::path;
using testing::HasSubstr;

struct ReadResult {
  std::vector<Frame> frames;
  std::string error;
};

ReadResult read_all(const path& file, const ingest::DecodeTarget& destination = {}) {
  ReadResult result;
  try {
    ingest::FileReader reader(file, destination);
    while (auto frame = reader.next()) result.frames.push_back(std::move(*frame));
  } catch (const Error& error) {
    result.error = error.what();
  }
  return result;
}

void expect_like_ffmpeg(const path& file, Size size, const Command& options = {}) {
  const ReadResult result = read_all(file);
  EXPECT_EQ(result.error, "");
  const auto reference = reference_frames(file, size, options);
  ASSERT_EQ(result.frames.size(), reference.size()) << file;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    ASSERT_EQ(result.frames[i].picture.size(), size) << file;
    ASSERT_TRUE(bytes_of(result.frames[i].picture) == reference[i]) << file << " frame " << i;
  }
}

class FileReaderTest : public testing::Test {
 protected:
  /// Has ffmpeg make a file from a filter graph.
  path make(const path& name, const std::string& graph, const Command& options = {}) const {
    Command command{"ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", graph};
    command.insert(command.end(), options.begin(), options.end());
    command.push_back(folder / name);
    output_of(command);
    return folder / name;
  }

  const TempFolder folder;
};

TEST_F(FileReaderTest, GivesEveryFrameWithItsTime) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const path file = write_footage(
        folder / "a.mp4", {.codec = codec, .size = {630, 474}, .frames = 12, .b_frames = 2});
    expect_like_ffmpeg(file, {630, 474});
    ingest::FileReader reader(file, {});
    EXPECT_FALSE(reader.info().still);
    EXPECT_EQ(reader.info().frames, 12);
    EXPECT_EQ(reader.stream().size, (Size{630, 474}));
    for (int frame = 0; frame < 12; ++frame) EXPECT_EQ(reader.next()->timing.time, frame * 40ms);
    EXPECT_FALSE(reader.next());
  }
}

TEST_F(FileReaderTest, ReadsOtherCodecsAndOddSizes) {
  expect_like_ffmpeg(make("a.avi", "testsrc2=s=162x122:d=0.4", {"-c:v", "mpeg4", "-bf", "2"}),
                     {162, 122});
  expect_like_ffmpeg(make("a.webm", "testsrc=s=33x17:d=0.2,format=yuv420p", {"-c:v", "libvpx"}),
                     {33, 17});
  expect_like_ffmpeg(make("a.y4m", "testsrc=s=33x17:d=0.2,format=yuv420p"), {33, 17});
  expect_like_ffmpeg(make("b.y4m", "testsrc=s=1x1:d=0.2,format=yuv420p"), {1, 1});
}

TEST_F(FileReaderTest, DecodesStraightIntoRecycledMemoryOfTheAllocator) {
  std::mutex mutex;
  std::vector<Buffer> made;
  const auto allocator = [&](std::size_t bytes) {
    const std::lock_guard lock(mutex);
    return made.emplace_back(allocate_host(bytes));
  };
  ingest::FileReader reader(write_footage(folder / "a.mp4", {.size = {64, 48}, .frames = 200}),
                            {.host_allocator = allocator});
  while (const auto frame = reader.next()) {
    const std::lock_guard lock(mutex);
    const Picture& picture = frame->picture;
    EXPECT_EQ(std::ranges::count(made, static_cast<void*>(picture.y.data), &Buffer::get), 1);
    // A converted picture would have a buffer for each plane.
    EXPECT_EQ(std::ranges::count(made, static_cast<void*>(picture.cb.data), &Buffer::get), 0);
  }
  EXPECT_LT(made.size(), 50);
}

TEST_F(FileReaderTest, KeepsTheSamplesAndTagsOfAnyPixelFormat) {
  for (const char* format : {"yuv422p", "yuv444p10le", "yuv420p12le", "yuva420p"}) {
    for (const bool full : {false, true}) {
      const char* range = full ? "pc" : "tv";
      const ReadResult result =
          read_all(make("a.mkv",
                        fmt::format("color=s=34x18:d=0.04,format=yuv420p,lutyuv=y=200:u=90:v=160,"
                                    "setparams=range={0}:colorspace=bt709,"
                                    "scale=in_range={0}:out_range={0},format={1}",
                                    range, format),
                        {"-c:v", "ffv1", "-color_range", range, "-colorspace", "bt709"}));
      ASSERT_EQ(result.frames.size(), 1) << result.error;
      const Picture& picture = result.frames[0].picture;
      EXPECT_NEAR(picture.y.at(33, 17), 200, 1) << format << range;
      EXPECT_NEAR(picture.cb.at(16, 8), 90, 1) << format << range;
      EXPECT_NEAR(picture.cr.at(16, 8), 160, 1) << format << range;
      EXPECT_EQ(picture.color, (ColorTags{.full_range = full, .matrix = ColorTags::bt709}));
    }
  }
}

TEST_F(FileReaderTest, ReadsStillsAtFullRange) {
  struct Case {
    const char* filters;
    int y, cb, cr;
  };
  for (const Case& still :
       {Case{"format=rgb24,lutrgb=255:0:0", 76, 85, 255},
        Case{"format=rgba,lutrgb=0:0:255", 29, 255, 107}, Case{"format=gray,lut=7", 7, 128, 128}}) {
    make("a.png", fmt::format("testsrc=s=35x19:d=0.04,{}", still.filters));
    rename(folder / "a.png", folder / "100%d: é.png");
    ingest::FileReader reader(folder / "100%d: é.png", {});
    EXPECT_TRUE(reader.info().still);
    const Picture picture = reader.next()->picture;
    EXPECT_TRUE(picture.color.full_range);
    EXPECT_EQ(picture.y.at(34, 18), still.y);
    EXPECT_NEAR(picture.cb.at(17, 9), still.cb, 1);
    EXPECT_NEAR(picture.cr.at(17, 9), still.cr, 1);
    EXPECT_FALSE(reader.next());
  }
}

TEST_F(FileReaderTest, TakesImagesInARowForAVideo) {
  const path file =
      write_footage(folder / "a.mjpeg", {.codec = Codec::mjpeg, .size = {32, 16}, .frames = 3});
  EXPECT_FALSE(ingest::FileReader(file, {}).info().still);
  expect_like_ffmpeg(file, {32, 16});
}

TEST_F(FileReaderTest, TurnsThePictureAndItsAspectAsAPlayerDoes) {
  const path flat =
      write_footage(folder / "flat.mp4", {.frames = 3, .options = {"-vf", "setsar=4/3"}});
  EXPECT_EQ(read_all(flat).frames[0].picture.sample_aspect, (Ratio{4, 3}));
  for (const int angle : {90, 180, 270}) {
    const path turned = folder / "turned.mp4";
    write_turned(flat, angle, turned);
    expect_like_ffmpeg(turned, angle == 180 ? Size{320, 240} : Size{240, 320});
    EXPECT_EQ(read_all(turned).frames[0].picture.sample_aspect,
              (angle == 180 ? Ratio{4, 3} : Ratio{3, 4}));
  }
}

TEST_F(FileReaderTest, HonoursEveryExifOrientation) {
  using namespace std::string_view_literals;
  constexpr auto up_to_value =
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"sv;
  const std::string jpeg =
      read_file(write_footage(folder / "a.jpg", {.codec = Codec::mjpeg, .frames = 1}));
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif = fmt::format("{}{}{}", up_to_value, orientation, std::string(6, '\0'));
    const path file = folder.write("exif.jpg", std::string(jpeg).insert(2, exif));
    expect_like_ffmpeg(file, orientation > 4 ? Size{240, 320} : Size{320, 240});
  }
}

TEST_F(FileReaderTest, DeinterlacesAndKeepsEveryFrame) {
  expect_like_ffmpeg(make("a.ts", "testsrc2=r=50:d=0.4,interlace", {"-flags", "+ildct+ilme"}),
                     {320, 240}, {"-vf", "yadif"});
}

TEST_F(FileReaderTest, ReadsOnPastCorruption) {
  std::string bytes = read_file(write_footage(folder / "a.mp4"));
  bytes.replace(bytes.size() / 3, 6000, 6000, '\x55');
  const ReadResult result = read_all(folder.write("a.mp4", bytes));
  EXPECT_THAT(result.error, HasSubstr("damaged frames"));
  ASSERT_GT(result.frames.size(), 40);
  EXPECT_TRUE(std::ranges::any_of(result.frames, [](auto& frame) { return frame.timing.damaged; }));
  EXPECT_FALSE(result.frames.back().timing.damaged);
}

TEST_F(FileReaderTest, TakesTheTrackThatMoves) {
  const path video = make("video.mp4", "testsrc2=s=64x48:d=2");
  for (const auto& [name, stills] :
       {std::pair{"a.mp4", "0.04"}, {"b.mp4", "0.12"}, {"a.mkv", "0.04"}}) {
    const path still = make("still.mp4", fmt::format("testsrc2=s=128x96:d={}", stills));
    output_of({"ffmpeg", "-i", still, "-i", video, "-map", "0", "-map", "1", "-c", "copy",
               folder / name});
    expect_like_ffmpeg(folder / name, {64, 48}, {"-map", "0:1"});
  }
}

TEST_F(FileReaderTest, ReadsAMotionPhotoAsVideoUnlessAnImageIsWanted) {
  const path photo = folder.write("a.MP.jpg", read_file(make("a.jpg", "testsrc2=s=128x96:d=0.04")) +
                                                  read_file(make("a.mp4", "testsrc2=s=64x48:d=1")));
  const ReadResult result = read_all(photo);
  EXPECT_EQ(result.error, "");
  EXPECT_EQ(result.frames.size(), 25);
  const ingest::FileReader still(photo, {}, {.still_wanted = true});
  EXPECT_TRUE(still.info().still);
  EXPECT_EQ(still.stream().size, (Size{128, 96}));
}

TEST_F(FileReaderTest, TellsJoinedTransportStreamsFromOnesWithAHole) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const std::string part =
        read_file(write_footage(folder / "a.ts", {.codec = codec, .frames = 21}));
    const ReadResult joined = read_all(folder.write("joined.ts", fmt::format("{0}{0}{0}", part)));
    EXPECT_EQ(joined.error, "");
    ASSERT_EQ(joined.frames.size(), 63);
    EXPECT_EQ(joined.frames.back().timing.time, 62 * 40ms);

    const std::string holed = std::string(part).erase(part.size() / 188 / 4 * 188, 3 * 188);
    EXPECT_THAT(read_all(folder.write("holed.ts", holed)).error, HasSubstr("corrupt"));
  }
}

TEST_F(FileReaderTest, KeepsTheGapsOfATimeLapse) {
  const ReadResult result =
      read_all(make("a.mkv", "testsrc2=s=64x48:d=0.2,setpts=N*86400/TB", {"-fps_mode", "vfr"}));
  ASSERT_EQ(result.frames.size(), 5) << result.error;
  EXPECT_EQ(result.frames.back().timing.time, 4 * 24h);
}

TEST_F(FileReaderTest, NoticesACutEvenBetweenTwoFrames) {
  for (const char* name : {"a.gif", "a.apng", "a.avi", "a.mp4", "a.ogv"}) {
    const path file = make(name, "testsrc2=s=64x48:r=10:d=3", {"-movflags", "faststart"});
    const std::string whole = read_file(file);
    EXPECT_EQ(read_all(file).error, "") << name;
    std::istringstream starts(output_of({"ffprobe", "-v", "error", "-show_entries", "packet=pos",
                                         "-of", "default=nw=1:nk=1", file}));
    const std::vector<std::string> positions(std::istream_iterator<std::string>(starts), {});
    const std::string& position = positions.at(positions.size() * 2 / 3);
    const std::size_t cut = position == "N/A" ? whole.size() * 2 / 3 : std::stoul(position);
    for (const std::size_t size : {cut, cut + 3, cut + 12, cut + 40}) {
      EXPECT_THAT(read_all(folder.write(name, whole.substr(0, size))).error, HasSubstr("truncated"))
          << name << " cut at " << size;
    }
  }
}

TEST_F(FileReaderTest, NamesHeicAndVvc) {
  using namespace std::string_literals;
  const std::string filler(2000, 'U');
  std::string mp4 = read_file(make("a.mp4", "testsrc2=s=64x48:d=0.2"));
  mp4.replace(mp4.rfind("avc1"), 4, "vvc1").replace(mp4.rfind("avcC"), 4, "vvcC");
  const path heic = folder.write("a.heic", "\0\0\0\x18"s + "ftypheic\0\0\0\0mif1heic"s + filler);
  EXPECT_THAT(read_all(heic).error, HasSubstr("HEIC"));

  // FFmpeg 7 decodes VVC, and finds that these files hold no picture.
  const bool has_vvc = ffmpeg_lists({"-decoders"}, " vvc ");
  EXPECT_THAT(read_all(folder.write("a.266", "\0\0\0\1\0\x79"s + filler)).error,
              HasSubstr(has_vvc ? "no frames" : "VVC"));
  EXPECT_THAT(read_all(folder.write("vvc.mp4", mp4)).error, HasSubstr(has_vvc ? "corrupt" : "VVC"));
}

/// Puts a pipe in the place of standard input while it lives.
class PipedInput {
 public:
  explicit PipedInput(const std::string& content) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    writer_ = ends[1];
    EXPECT_EQ(write(writer_, content.data(), content.size()), content.size());
  }
  ~PipedInput() {
    end();
    dup2(original_, STDIN_FILENO);
    close(original_);
  }

  void end() {
    if (writer_ >= 0) close(std::exchange(writer_, -1));
  }

 private:
  int original_ = dup(STDIN_FILENO);
  int writer_;
};

TEST_F(FileReaderTest, ReadsStandardInput) {
  PipedInput input(read_file(make("a.y4m", "testsrc2=s=32x16:d=0.2")));
  input.end();
  const ReadResult result = read_all("-");
  EXPECT_EQ(result.error, "");
  EXPECT_EQ(result.frames.size(), 5);

  PipedInput nothing("");
  nothing.end();
  EXPECT_EQ(read_all("-").error, "standard input: it is empty");
}

TEST_F(FileReaderTest, StopsWaitingForASilentPipe) {
  PipedInput input("");
  std::stop_source stop;
  auto opening = std::async(std::launch::async,
                            [&] { ingest::FileReader("-", {}, {.stop = stop.get_token()}); });
  EXPECT_EQ(opening.wait_for(200ms), std::future_status::timeout);
  stop.request_stop();
  EXPECT_EQ(opening.wait_for(patience), std::future_status::ready);
  input.end();
  EXPECT_THAT([&] { opening.get(); }, testing::ThrowsMessage<Error>(HasSubstr("interrupted")));
}

}  // namespace
}  // namespace cutwater::test
