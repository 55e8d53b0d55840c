// A file stands in for a webcam: it can be opened and mapped, and this program's own `ioctl`
// answers for it as a V4L2 driver would.

#include <cstdarg>
#include <deque>
#include <fstream>

#include <gmock/gmock.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/ingest/known_clip.hpp"

namespace cutwater::test {
namespace {

using namespace std::chrono_literals;

class MockWebcam {
 public:
  static constexpr Size size{64, 48};
  static inline std::atomic<MockWebcam*> present = nullptr;

  /// It is set to MJPEG, and each of its buffers holds `image`.
  explicit MockWebcam(std::string image) : image_size_(image.size()) {
    image.resize(buffer_size);
    std::ofstream file(path());
    for (unsigned i = 0; i < buffer_count; ++i) file << image;
    stat(path().c_str(), &file_);
    present = this;
  }
  ~MockWebcam() { present = nullptr; }

  std::filesystem::path path() const { return folder_ / "video0"; }

  bool owns(int descriptor) const {
    struct stat other{};
    return fstat(descriptor, &other) == 0 && other.st_dev == file_.st_dev &&
           other.st_ino == file_.st_ino;
  }

  /// Returns an `errno`, or 0.
  int control(unsigned request, void* argument) {
    if (request == VIDIOC_DQBUF) std::this_thread::sleep_for(20ms);
    if (!plugged_in) return ENODEV;
    const std::lock_guard lock(mutex_);
    auto* buffer = static_cast<v4l2_buffer*>(argument);
    switch (request) {
      case VIDIOC_QUERYCAP:
        *static_cast<v4l2_capability*>(argument) = {.capabilities = V4L2_CAP_VIDEO_CAPTURE |
                                                                    V4L2_CAP_STREAMING};
        return 0;
      case VIDIOC_S_FMT:
        format = static_cast<v4l2_format*>(argument)->fmt.pix.pixelformat;
        [[fallthrough]];
      case VIDIOC_G_FMT:
        static_cast<v4l2_format*>(argument)->fmt.pix = {size.width, size.height, format,
                                                        V4L2_FIELD_NONE};
        return 0;
      case VIDIOC_G_INPUT:
        *static_cast<int*>(argument) = 0;
        return 0;
      case VIDIOC_REQBUFS:
        static_cast<v4l2_requestbuffers*>(argument)->count = buffer_count;
        queued_.clear();
        return 0;
      case VIDIOC_QUERYBUF:
        buffer->length = buffer_size;
        buffer->m.offset = buffer->index * buffer_size;
        return 0;
      case VIDIOC_QBUF:
        queued_.push_back(buffer->index);
        return 0;
      case VIDIOC_DQBUF:
        if (queued_.empty()) return EAGAIN;
        buffer->index = queued_.front();
        queued_.pop_front();
        buffer->bytesused = image_size_;
        buffer->timestamp = {0, 20'000 * ++frames};
        return 0;
      case VIDIOC_ENUMINPUT:
      case VIDIOC_STREAMON:
      case VIDIOC_STREAMOFF:
        return 0;
      default:
        return ENOTTY;
    }
  }

  std::atomic<bool> plugged_in = true;
  std::atomic<std::uint32_t> format = V4L2_PIX_FMT_MJPEG;
  std::atomic<long> frames = 0;

 private:
  static constexpr unsigned buffer_size = 64 << 10;
  static constexpr unsigned buffer_count = 32;

  const TempFolder folder_;
  const std::size_t image_size_;
  struct stat file_{};
  std::mutex mutex_;
  std::deque<unsigned> queued_;
};

TEST(Webcam, KeepsItsFormatAndOutlivesBeingUnpluggedWhileFramesWait) {
  const KnownClip known({.codec = Codec::mjpeg, .size = MockWebcam::size, .frames = 2});
  MockWebcam webcam(known.clip->packets[0].bytes);
  Watcher watcher({.address = {.kind = ingest::Address::Kind::device, .location = webcam.path()},
                   .stall_timeout = patience / 2});
  EXPECT_EQ(watcher.wait_for_more_frames(3).ups.back().codec, "mjpeg");
  EXPECT_EQ(webcam.format, V4L2_PIX_FMT_MJPEG);

  watcher.before_each_frame([&, done = std::make_shared<bool>()] {
    if (std::exchange(*done, true)) return;
    const long backlog = webcam.frames + 5;
    EXPECT_TRUE(wait_until([&] { return webcam.frames >= backlog; }));
    webcam.plugged_in = false;
    std::this_thread::sleep_for(200ms);  // Meanwhile the device is closed.
  });
  EXPECT_THAT(watcher.wait_for_down(), testing::HasSubstr("No such device"));

  webcam.plugged_in = true;
  for (const Frame& frame : watcher.wait_for_more_frames(3).frames) EXPECT_TRUE(known.has(frame));
}

}  // namespace
}  // namespace cutwater::test

extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  cutwater::test::MockWebcam* webcam = cutwater::test::MockWebcam::present;
  if (!webcam || !webcam->owns(descriptor))
    return syscall(SYS_ioctl, descriptor, request, argument);
  errno = webcam->control(request, argument);
  return errno == 0 ? 0 : -1;
}
