#include "output/encode/jpeg/nvjpeg.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "core/base/error.hpp"
#include "output/encode/jpeg/nvjpeg/engine.hpp"
#include "output/encode/jpeg/nvjpeg/library.hpp"

namespace cutwater::output {
namespace {

/// Each encodes well over a thousand 1080p frames a second.
constexpr std::size_t engines_per_gpu = 6;

/// The engines that all of one GPU's encoders take turns with. Any thread may call it.
class EnginePool {
 public:
  /// It lives as long as anyone uses it.
  static std::shared_ptr<EnginePool> of(int device) {
    static std::mutex mutex;
    static std::map<int, std::weak_ptr<EnginePool>> pools;
    const std::lock_guard lock(mutex);
    auto pool = pools[device].lock();
    if (!pool) pools[device] = pool = std::make_shared<EnginePool>(device);
    return pool;
  }

  explicit EnginePool(int device) : device_(device), idle_(engines_per_gpu) {}

  std::string encode(const Picture& picture, const JpegOptions& options) {
    std::unique_ptr<JpegEncoder> engine = borrow();
    try {
      if (!engine) engine = make_nvjpeg_engine(device_);
      std::string bytes = engine->encode(picture, options);
      give_back(std::move(engine));
      return bytes;
    } catch (...) {
      give_back(nullptr);
      throw;
    }
  }

 private:
  std::unique_ptr<JpegEncoder> borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !idle_.empty(); });
    std::unique_ptr<JpegEncoder> engine = std::move(idle_.back());
    idle_.pop_back();
    return engine;
  }

  void give_back(std::unique_ptr<JpegEncoder> engine) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(engine));
    returned_.notify_one();
  }

  const int device_;
  std::mutex mutex_;
  std::condition_variable returned_;
  /// Null for one not made yet. The last returned is the next lent, so only need makes more.
  std::vector<std::unique_ptr<JpegEncoder>> idle_;
};

class NvjpegEncoder final : public JpegEncoder {
 public:
  explicit NvjpegEncoder(int device) : pool_(EnginePool::of(device)) {}

  const char* name() const override { return "nvjpeg"; }

  std::string encode(const Picture& picture, const JpegOptions& options) override {
    return pool_->encode(picture, options);
  }

 private:
  std::shared_ptr<EnginePool> pool_;
};

}  // namespace

std::optional<std::string> nvjpeg_problem() { return NvjpegLibrary::get().problem; }

std::unique_ptr<JpegEncoder> open_nvjpeg(int device) {
  if (const auto problem = nvjpeg_problem()) throw Error(*problem);
  return std::make_unique<NvjpegEncoder>(device);
}

}  // namespace cutwater::output
