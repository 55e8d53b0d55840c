#include "stages/privacy/people/detector.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "stages/privacy/people/onnx_session.hpp"

namespace cutwater {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view remedy =
    "`./dev build` gets the detector and `person_model` can name another. To hide the foreground "
    "without one, write `redact: {find_people: false}`";

/// A file beside the program, as in a build folder, or else in that folder under its prefix.
fs::path shipped_file(const char* name, const char* installed_in) {
  std::error_code unknown;
  const fs::path folder = fs::read_symlink("/proc/self/exe", unknown).parent_path();
  return exists(folder / name, unknown) ? folder / name
                                        : folder.parent_path() / installed_in / name;
}

fs::path runtime_library() { return shipped_file("libonnxruntime.so", "lib/cutwater"); }

class OnnxDetector final : public PersonDetector {
 public:
  OnnxDetector(const fs::path& model, bool keeps_memory)
      : session_(runtime_library(), model, keeps_memory) {}

  std::vector<Detection> detect(const RgbImage& image) const override {
    const std::int64_t shape[] = {image.size.height, image.size.width, 3};
    const char* const outputs[] = {"scores", "boxes"};
    const auto results =
        session_.run("pixels", std::as_bytes(std::span(image.pixels)), shape, outputs);
    const std::vector<float>& scores = results[0];
    const std::vector<float>& boxes = results[1];
    if (boxes.size() != 4 * scores.size()) throw Error("the model gives no box for each score");
    for (const auto& values : results) {
      if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
        throw Error("the model gives values that are not numbers");
      }
    }
    std::vector<Detection> candidates(scores.size());
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const auto edge = [&](int index) { return std::clamp<double>(boxes[4 * i + index], 0, 1); };
      candidates[i] = {{edge(0), edge(1), edge(2), edge(3)}, scores[i]};
    }
    return candidates;
  }

 private:
  OnnxSession session_;
};

}  // namespace

fs::path default_person_model() { return shipped_file("people.onnx", "share/cutwater"); }

std::shared_ptr<const PersonDetector> load_person_detector(const fs::path& model,
                                                           bool keeps_memory) {
  for (const fs::path& file : {model, runtime_library()}) {
    if (std::error_code unknown; is_regular_file(file, unknown)) continue;
    throw UsageError(
        fmt::format("hiding the foreground needs the person detector, but there is no {}. {}",
                    file.string(), remedy));
  }
  try {
    auto detector = std::make_shared<const OnnxDetector>(model, keeps_memory);
    // A model with other inputs or outputs is refused now, rather than at every look.
    constexpr Size trial{64, 64};
    detector->detect({trial, std::vector<Rgb>(trial.area())});
    return detector;
  } catch (const Error& error) {
    throw UsageError(fmt::format("cannot use {} as the person detector: {}. {}", model.string(),
                                 error.what(), remedy));
  }
}

}  // namespace cutwater
