#include "daemon/process/progress.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <vector>

#include <unistd.h>

namespace cutwater::daemon {
namespace {

/// The inputs under way, oldest first. They share one line, which shows the oldest.
std::vector<const Progress*> under_way;
std::mutex line_mutex;

}  // namespace

Progress::Progress(std::string input, std::optional<std::int64_t> expected_frames)
    : input_(std::filesystem::path(std::move(input)).filename()),
      expected_frames_(expected_frames),
      on_terminal_(isatty(STDERR_FILENO) != 0) {
  const std::lock_guard lock(line_mutex);
  under_way.push_back(this);
}

Progress::~Progress() {
  const std::lock_guard lock(line_mutex);
  std::erase(under_way, this);
  if (!on_terminal_ || frames_ == 0) return;
  draw();
  std::fputc('\n', stderr);
}

void Progress::count_frame() {
  ++frames_;
  if (!on_terminal_ || Clock::now() - drawn_ < std::chrono::milliseconds(200)) return;
  const std::lock_guard lock(line_mutex);
  if (under_way.front() != this) return;
  draw();
  if (under_way.size() > 1) std::fprintf(stderr, "; %zu more under way", under_way.size() - 1);
}

void Progress::draw() {
  drawn_ = Clock::now();
  std::fprintf(stderr, "\r\x1b[K%s: frame %ld", input_.c_str(), frames_);
  if (expected_frames_) {
    const std::int64_t total = std::max(*expected_frames_, frames_);
    std::fprintf(stderr, " of %ld (%ld%%)", total, 100 * frames_ / total);
  }
  std::fprintf(stderr, ", %.0f fps", frames_ / to_seconds(drawn_ - started_));
}

}  // namespace cutwater::daemon
