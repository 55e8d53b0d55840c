#include <filesystem>
#include <string>

#include <fmt/core.h>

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

Command process_command() {
  return {std::filesystem::read_symlink("/proc/self/exe").replace_filename("cutwater"), "process"};
}

/// The footage as a camera of 1080p30 would record it.
void write_camera_clip(const std::string& footage, int frames, const std::string& clip) {
  // clang-format off
  test::output_of({"ffmpeg", "-stream_loop", "-1", "-r", "30", "-i", footage, "-an",
                   "-frames:v", std::to_string(frames), "-s", "1920x1080", "-pix_fmt", "yuv420p",
                   "-c:v", "libx264", "-preset", "veryfast", "-b:v", "4M", "-bf", "0", "-g", "60",
                   clip});
  // clang-format on
}

void time_redaction(const std::filesystem::path& footage, int device, Report& report) {
  constexpr int files = 16;
  constexpr int frames = 500;
  const test::TempFolder folder;
  const auto input = [&](int file) { return folder / fmt::format("{}.mp4", file); };
  const Command redact = joined(process_command(), {"--device", fmt::format("cuda:{}", device),
                                                    "--stage", "graphcut", "--stage", "redact"});
  write_camera_clip(footage, frames, input(0));
  Command all = joined(redact, {"--encoder", "builtin", "-o", folder / "out/{name}.mp4"});
  for (int file = 0; file < files; ++file) {
    if (file > 0) create_hard_link(input(0), input(file));
    all.push_back(input(file));
  }
  const double ours = frames_per_second(files * frames, all);

  const std::string alone = folder / "alone.mp4";
  test::output_of(joined(redact, {"--encoder", "builtin", "-o", alone, input(0)}));
  for (int file = 0; file < files; ++file) {
    if (test::read_file(folder / fmt::format("out/{}.mp4", file)) != test::read_file(alone)) {
      throw Error("a file comes out differently beside others than alone");
    }
  }
  const Command x264{"--encoder", "software", "-o", folder / "x264.mp4", input(0)};
  report.add({fmt::format("{}: {} files redacted", footage.stem().string(), files),
              ours,
              "frames/s",
              {"one file through x264", frames_per_second(frames, joined(redact, x264))},
              Better::higher});
}

}  // namespace

void run_archive(const Options& options, Report& report) {
  std::vector<std::filesystem::path> videos{test::sample_footage()};
  videos.insert(videos.end(), options.footage.begin(), options.footage.end());
  for (const std::filesystem::path& video : videos) {
    if (options.selects(video.stem().string())) time_redaction(video, options.device, report);
  }
}

void run_process(const Options& options, Report& report) {
  const test::TempFolder folder;
  const std::string clip = folder / "clip.mp4";
  const std::string video = folder / "video.mp4";
  const std::string start = folder / "start.mp4";
  write_camera_clip(test::sample_footage(), clip_frames, clip);
  test::output_of(
      {"ffmpeg", "-stream_loop", std::to_string(repeats - 1), "-i", clip, "-c", "copy", video});
  test::output_of({"ffmpeg", "-i", clip, "-frames:v", "5", "-c", "copy", start});

  const Command process =
      joined(process_command(), {"--stage", "median", "--stage", "gaussian", "--stage", "sobel"});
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
