#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace cutwater {

/// A model in ONNX Runtime. Many threads may run it at once. Each run stays on the thread that
/// calls it, so its result does not depend on the number of cores.
class OnnxSession {
 public:
  /// Throws an Error. Only the first `library` that loads is used, and it stays loaded.
  OnnxSession(const std::filesystem::path& library, const std::filesystem::path& model,
              bool keeps_memory);
  ~OnnxSession();

  /// Feeds one tensor of bytes, and returns the named tensors of floats. Throws an Error.
  std::vector<std::vector<float>> run(const char* input, std::span<const std::byte> bytes,
                                      std::span<const std::int64_t> shape,
                                      std::span<const char* const> outputs) const;

 private:
  struct Handles;

  std::unique_ptr<const Handles> handles_;
};

}  // namespace cutwater
