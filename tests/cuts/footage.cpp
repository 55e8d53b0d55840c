#include "tests/cuts/footage.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>

#include <fmt/core.h>

#include "cpu/engine/context.hpp"
#include "tests/support/subprocess.hpp"
#include "tests/support/temp_folder.hpp"

namespace cutwater::test {
namespace {

/// Keeps a copy of each graph that it cuts.
class RecordingContext final : public cpu::Context {
 public:
  using Context::Context;

  void cut(const CutGraph& graph, Plane mask) override {
    if (graphs != nullptr) graphs->push_back(copy_graph(graph));
    Context::cut(graph, mask);
  }

  std::vector<OwnedCutGraph>* graphs = nullptr;
};

Picture read_picture(std::istream& raw_video, Size size, BufferPool& pool) {
  Picture picture = Picture{}.blank_like(pool, size);
  for (const Plane plane : {picture.y, picture.cb, picture.cr}) {
    for (int y = 0; y < plane.height; ++y) {
      raw_video.read(reinterpret_cast<char*>(plane.row(y)), plane.width);
    }
  }
  if (!raw_video) throw std::runtime_error("the footage ends before the excerpt does");
  return picture;
}

}  // namespace

std::filesystem::path sample_footage() {
  const char* chosen = std::getenv("CUTWATER_TEST_FOOTAGE");
  return chosen != nullptr ? chosen : "/usr/share/doc/opencv-doc/examples/data/vtest.avi";
}

std::vector<Frame> footage_frames(const Excerpt& excerpt) {
  const int count = excerpt.first + excerpt.count;
  const TempFolder folder;
  output_of({"ffmpeg", "-i", excerpt.video, "-frames:v", std::to_string(count), "-s",
             fmt::format("{}x{}", excerpt.size.width, excerpt.size.height), "-pix_fmt", "yuv420p",
             folder / "raw.yuv"});
  std::ifstream raw_video(folder / "raw.yuv", std::ios::binary);

  BufferPool pool;
  std::vector<Frame> frames;
  frames.reserve(count);
  for (int index = 0; index < count; ++index) {
    frames.push_back({.picture = read_picture(raw_video, excerpt.size, pool),
                      .timing = {.time = Duration(std::chrono::seconds(index)) / excerpt.fps,
                                 .frame_rate = {excerpt.fps, 1}}});
  }
  return frames;
}

std::vector<OwnedCutGraph> footage_graphs(const Excerpt& excerpt, const Graphcut& settings) {
  std::vector<Frame> frames = footage_frames(excerpt);
  BufferPool pool;
  const auto step = cpu::make_step(settings);
  std::vector<OwnedCutGraph> graphs;
  for (int index = 0; index < std::ssize(frames); ++index) {
    Frame frame = std::move(frames[index]);
    RecordingContext context(pool, frame);
    if (index >= excerpt.first) context.graphs = &graphs;
    step->run(frame, context);
  }
  return graphs;
}

}  // namespace cutwater::test
