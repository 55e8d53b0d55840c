#include <deque>
#include <numeric>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/e2e/camera_site.hpp"
#include "tests/e2e/luma.hpp"
#include "tests/support/player.hpp"

namespace cutwater::test {
namespace {

using std::filesystem::path;

/// Colour bars, converted by these options of FFmpeg's `scale` and encoded with those options.
Footage bars(const std::string& conversion, const Command& options, Codec codec = Codec::h264) {
  return {.codec = codec,
          .size = {320, 240},
          .frame_rate = 5,
          .frames = 5,
          .source = "pal75bars=s=320x240:r=5,format=rgb24,scale=" + conversion,
          .options = options};
}

double mean_difference(const std::vector<int>& a, const std::vector<int>& b) {
  if (a.size() != b.size()) return INFINITY;
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](int p, int q) { return std::abs(p - q); }) /
         static_cast<double>(a.size());
}

TEST(CameraPicture, ComesOutAsAPlayerShowsTheCamera) {
  const std::string bt601 = "out_color_matrix=bt601";
  const std::map<std::string, Footage> footage{
      {"bt709", bars("out_color_matrix=bt709,format=yuv420p", {"-colorspace", "bt709"})},
      {"full_range", bars("out_range=pc,format=yuvj420p", {"-pix_fmt", "yuvj420p"})},
      {"deep_422", bars(bt601, {"-pix_fmt", "yuv422p10le"})},
      {"deep_h265", bars(bt601, {"-pix_fmt", "yuv420p10le"}, Codec::h265)},
      {"grey", bars(bt601, {"-pix_fmt", "gray"}, Codec::h265)},
      {"mjpeg", bars(bt601, {}, Codec::mjpeg)},
      {"cropped", bars(bt601, {"-s", "630x474"})},
      {"anamorphic", bars(bt601, {"-vf", "setsar=4/3"})},
      {"turned", bars(bt601, {"-bsf:v", "h264_metadata=display_orientation=insert:rotate=90"})}};
  const TempFolder folder;
  std::map<std::string, path> originals;
  std::deque<TestCamera> servers;
  Site::Cameras cameras;
  for (const auto& [name, how] : footage) {
    originals[name] =
        write_footage(folder / (name + (how.codec == Codec::mjpeg ? ".avi" : ".ts")), how);
    cameras[name] = from(servers.emplace_back(Clip::load(originals[name])), recorded_in(name));
  }
  Site site(cameras);
  ASSERT_TRUE(site.all_play(4));
  site.finish();

  const auto recordings = [&](const std::string& name) {
    return files_in(site.daemon.folder / name);
  };
  for (const auto& [name, original] : originals) {
    EXPECT_LT(mean_difference(rgb_of(recordings(name).at(0)), rgb_of(original)), 3) << name;
  }
  EXPECT_EQ(stream_of(recordings("anamorphic").at(0), "sample_aspect_ratio"), "4:3");
  // Only keyframes say how to turn the picture. Were the others left alone, its size would flip.
  for (const path& file : recordings("turned"))
    EXPECT_EQ(stream_of(file, "width,height"), "240,320");
}

TEST(CameraPicture, InterlacedVideoComesOutWithoutCombs) {
  const TempFolder folder;
  const path combed = write_footage(
      folder / "combed.ts",
      {.size = {160, 120},
       .frames = 10,
       .source = "color=s=160x120:r=50,format=yuv420p,geq=60+7*N:128:128,interlace=lowpass=0",
       .options = {"-flags", "+ildct", "-qp", "1"}});
  const TestCamera camera(Clip::load(combed));
  Site site({{"combed", from(camera, recorded_in("combed"))}});
  ASSERT_TRUE(site.plays("combed", 12));
  site.finish();

  const auto frames_with_combs = [](const path& file) {
    return std::ranges::count_if(decode(file), [](const Luma& luma) {
      const auto at = [&](int row) {
        return static_cast<std::uint8_t>(luma.samples.at(row * 160 + 80));
      };
      return std::abs(at(60) - at(61)) > 4;
    });
  };
  EXPECT_EQ(frames_with_combs(combed), 10);
  EXPECT_EQ(frames_with_combs(files_in(site.daemon.folder / "combed").at(0)), 0);
}

}  // namespace
}  // namespace cutwater::test
