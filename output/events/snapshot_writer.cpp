#include "output/events/snapshot_writer.hpp"

#include <map>
#include <mutex>

#include <unistd.h>

#include "core/base/bounded_queue.hpp"
#include "output/encode/jpeg_encoder.hpp"
#include "output/fanout/reporter.hpp"
#include "output/record/archive.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

/// Each holds a whole picture. Many cameras' motions can end at once, as when the daemon stops.
constexpr std::size_t queued_pictures = 256;

NamePattern pattern_of(const SnapshotSettings& settings) {
  return {fmt::format("motion{}_", settings.name_suffix), ".jpg"};
}

}  // namespace

class SnapshotWriter::Worker {
 public:
  explicit Worker(std::optional<SnapshotSettings> settings) : settings_(std::move(settings)) {
    if (settings_) {
      archive_.emplace(settings_->dir, pattern_of(*settings_),
                       Retention{settings_->keep, settings_->max_size});
    }
  }

  bool put(SnapshotJob job) {
    const auto queued = std::make_shared<const SnapshotJob>(std::move(job));
    const std::lock_guard lock(mutex_);
    std::erase_if(pending_, [](const auto& entry) { return entry.second.expired(); });
    pending_[queued->file_name] = queued;
    return jobs_.put(queued);
  }

  bool is_pending(const std::string& file_name) const {
    const std::lock_guard lock(mutex_);
    const auto found = pending_.find(file_name);
    return found != pending_.end() && !found->second.expired();
  }

  void run() {
    // A folder that cannot be made should be heard of now, not at the first motion.
    try {
      if (settings_) make_folder(settings_->dir);
    } catch (const Error& error) {
      log_.failed(error);
    }
    while (!jobs_.finished()) {
      if (const auto job = jobs_.take(1s)) process(**job);
      if (archive_) archive_->prune();
    }
  }

  void close() { jobs_.close(); }
  std::string error() const { return log_.error(); }

 private:
  void process(const SnapshotJob& job) {
    try {
      auto& encoder = encoders_[job.picture.cuda_device];
      if (!encoder) encoder = JpegEncoder::open(job.picture.cuda_device);
      const std::string jpeg = encoder->encode(job.picture.picture, {});
      if (job.on_encoded) job.on_encoded(jpeg);
      if (archive_) store(job.file_name, jpeg);
      log_.recovered();
    } catch (const std::exception& error) {
      log_.failed(error);
    }
  }

  void store(const std::string& file_name, const std::string& jpeg) {
    auto [path, file] = archive_->create(pattern_of(*settings_).start_of(file_name));
    try {
      file.append(jpeg);
    } catch (const Error&) {
      unlink(path.c_str());
      throw;
    }
  }

  const std::optional<SnapshotSettings> settings_;
  BoundedQueue<std::shared_ptr<const SnapshotJob>> jobs_{queued_pictures};
  FailureLog log_{"snapshots"};
  mutable std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const SnapshotJob>> pending_;

  // These belong to the thread.
  std::optional<Archive> archive_;
  std::map<std::optional<int>, std::unique_ptr<JpegEncoder>> encoders_;
};

SnapshotWriter::SnapshotWriter(const std::optional<SnapshotSettings>& settings)
    : settings_(settings),
      worker_(std::make_shared<Worker>(settings)),
      thread_([worker = worker_] { worker->run(); }) {}

SnapshotWriter::~SnapshotWriter() {
  worker_->close();
  thread_.wait_until(Clock::now() + 1s);
}

std::string SnapshotWriter::next_name(WallClock::time_point time) {
  if (!settings_) return "";
  // Names differ only in their times. Cameras' events come slightly out of order, but an event from
  // much earlier means that the clock was set back.
  time = std::chrono::floor<std::chrono::milliseconds>(time);
  if (time <= last_named_ && time > last_named_ - 1min) time = last_named_ + 1ms;
  last_named_ = time;
  return pattern_of(*settings_).name_at(time);
}

bool SnapshotWriter::write(SnapshotJob job) { return worker_->put(std::move(job)); }

bool SnapshotWriter::is_pending(const std::string& file_name) const {
  return worker_->is_pending(file_name);
}

std::string SnapshotWriter::error() const { return worker_->error(); }

bool is_snapshot_file_name(const std::string& name) {
  const auto pattern = NamePattern::of(name);
  return pattern && pattern->extension == ".jpg" && name.starts_with("motion") &&
         name.find('/') == std::string::npos;
}

}  // namespace cutwater::output
