#include <filesystem>
#include <string>

#include "bench/sections.hpp"
#include "core/base/error.hpp"
#include "tests/cuts/footage.hpp"
#include "tests/support/subprocess.hpp"

namespace cutwater::bench {
namespace {

using test::Command;

constexpr int clip_frames = 300;
constexpr int repeats = 20;

Command joined(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Over the program's whole life, its start included.
double frames_per_second(int frames, const Command& command) {
  const auto start = Clock::now();
  test::output_of(command);
  return frames / to_seconds(Clock::now() - start);
}

}  // namespace

void run_process(const Options& options, Report& report) {
  const test::TempFolder folder;
  const std::string clip = folder / "clip.mp4";
  const std::string video = folder / "video.mp4";
  const std::string start = folder / "start.mp4";
  test::output_of({"ffmpeg",
                   "-r",
                   "30",
                   "-i",
                   test::sample_footage(),
                   "-frames:v",
                   std::to_string(clip_frames),
                   "-s",
                   "1920x1080",
                   "-c:v",
                   "libx264",
                   "-preset",
                   "veryfast",
                   "-b:v",
                   "4M",
                   "-bf",
                   "0",
                   "-g",
                   "60",
                   clip});
  test::output_of(
      {"ffmpeg", "-stream_loop", std::to_string(repeats - 1), "-i", clip, "-c", "copy", video});
  test::output_of({"ffmpeg", "-i", clip, "-frames:v", "5", "-c", "copy", start});

  const Command process{
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("cutwater"),
      "process",
      "--stage",
      "median",
      "--stage",
      "gaussian",
      "--stage",
      "sobel"};
  const std::string device = "cuda:" + std::to_string(options.device);
  if (test::output_of(joined(process, {"--device", device, start, "-o", "-"})) !=
      test::output_of(joined(process, {"--device", "cpu", start, "-o", "-"}))) {
    throw Error("the GPU's frames differ from the CPU's");
  }

  const int frames = clip_frames * repeats;
  const double ours =
      frames_per_second(frames, joined(process, {"--device", device, video, "-o", "null"}));
  const auto add = [&](const std::string& peer, int peer_frames, const Command& arguments) {
    const Command command = joined(joined({"ffmpeg"}, arguments), {"-f", "null", "-"});
    report.add({"process: median, gaussian, sobel",
                ours,
                "frames/s",
                {peer, frames_per_second(peer_frames, command)},
                Better::higher});
  };
  add("ffmpeg, only decoding", frames, {"-i", video});
  add("ffmpeg, only decoding, on NVDEC", frames,
      {"-hwaccel", "cuda", "-hwaccel_device", std::to_string(options.device),
       "-hwaccel_output_format", "cuda", "-i", video});
  const std::string binomial = "1 2 1 2 4 2 1 2 1";
  add("ffmpeg's median, convolution and sobel", clip_frames,
      {"-i", clip, "-vf",
       "median=radius=1,convolution=" + binomial + ":" + binomial + ":" + binomial +
           ",sobel=planes=1"});
}

}  // namespace cutwater::bench
