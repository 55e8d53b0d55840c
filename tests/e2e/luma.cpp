#include "tests/e2e/luma.hpp"

#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "tests/support/subprocess.hpp"

namespace cutwater::test {
namespace {

/// `measure` gets each sample of the box but the last column's, and its right neighbour.
template <class Measure>
double average(const Luma& luma, const Box& box, Measure measure) {
  const auto [width, height] = luma.size;
  double sum = 0;
  int count = 0;
  for (int y = static_cast<int>(box.y0 * height); y < box.y1 * height; ++y) {
    const auto* row = reinterpret_cast<const std::uint8_t*>(luma.samples.data()) + y * width;
    for (int x = static_cast<int>(box.x0 * width); x + 1 < box.x1 * width; ++x, ++count) {
      sum += measure(row[x], row[x + 1]);
    }
  }
  return sum / count;
}

}  // namespace

double Luma::mean(const Box& box) const {
  return average(*this, box, [](int sample, int /*next*/) { return sample; });
}

double Luma::edges(int step, const Box& box) const {
  return average(*this, box, [&](int sample, int next) { return std::abs(sample - next) >= step; });
}

std::vector<Luma> decode(const std::string& source, int limit) {
  Command command{"ffmpeg", "-v", "error", "-probesize", "32768", "-analyzeduration", "1"};
  if (source.starts_with("rtsp:")) command.insert(command.end(), {"-rtsp_transport", "tcp"});
  command.insert(command.end(),
                 {"-i", source, "-frames:v", std::to_string(limit), "-fps_mode", "passthrough",
                  "-vf", "extractplanes=y", "-c:v", "pgm", "-f", "image2pipe", "-"});
  std::istringstream images(output_of(command));

  std::vector<Luma> frames;
  std::string magic;
  int white = 0;
  for (Size size; images >> magic >> size.width >> size.height >> white;) {
    Luma& frame = frames.emplace_back(Luma{size, std::string(size.area(), '\0')});
    images.ignore().read(frame.samples.data(), std::ssize(frame.samples));
  }
  return frames;
}

}  // namespace cutwater::test
