#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "stages/common/rgb_image.hpp"

namespace cutwater {

struct Detection {
  Box box;
  float score = 0;  ///< The probability that it is a person.
};

/// Finds people in an image of about 640x480 pixels. Many threads may call it at once.
class PersonDetector {
 public:
  virtual ~PersonDetector() = default;

  /// The candidates, however unlikely, with boxes as shares of the image. Throws if it fails.
  virtual std::vector<Detection> detect(const RgbImage& image) const = 0;
};

/// The model that was built beside this program, or else the path at which it is installed.
std::filesystem::path default_person_model();

/// Loads an ONNX model with the inputs and outputs of models/detr.py, or throws a UsageError. With
/// `keeps_memory`, each run reuses the memory of earlier ones, which is quicker but never frees it.
std::shared_ptr<const PersonDetector> load_person_detector(const std::filesystem::path& model,
                                                           bool keeps_memory);

}  // namespace cutwater
