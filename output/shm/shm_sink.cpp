#include <atomic>
#include <cerrno>
#include <mutex>
#include <utility>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "media/gstreamer/app_source.hpp"
#include "output/fanout/sink.hpp"
#include "output/shm/shm.hpp"

namespace cutwater::output {
namespace {

constexpr unsigned queued_frames = 4;
/// What readers may hold before frames are dropped.
constexpr std::size_t shared_frames = 16;

/// Removes the socket of a run that was killed. Left alone, shmsink would quietly take another
/// name.
void free_socket_path(const std::filesystem::path& path) {
  std::error_code unknown;
  const auto status = symlink_status(path, unknown);
  if (!exists(status)) return;
  if (!is_socket(status)) throw Error(fmt::format("{} exists and is not a socket", path.string()));

  sockaddr_un address{.sun_family = AF_UNIX};
  path.native().copy(address.sun_path, sizeof(address.sun_path) - 1);
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 ||
      errno != ECONNREFUSED) {
    throw Error(fmt::format("another program is using the socket {}", path.string()));
  }
  if (unlink(path.c_str()) != 0) throw_errno("replace the socket " + path.string());
}

/// shmsink creates a sparse file, and writing to that on a full /dev/shm would raise SIGBUS. It
/// does not reveal the file's name, so every shmsink file of this process with this size is
/// allocated.
void reserve_shared_memory(std::size_t bytes) {
  const std::string prefix = fmt::format("shmpipe.{:5}.", getpid());
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/shm", gone)) {
    if (!entry.path().filename().native().starts_with(prefix)) continue;
    const Descriptor area(open(entry.path().c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW));
    if (area.get() < 0 || entry.file_size(gone) != bytes) continue;
    errno = posix_fallocate(area.get(), 0, static_cast<off_t>(bytes));
    if (errno != 0) throw_errno(fmt::format("take {:.1f} MB from /dev/shm", bytes / 1e6));
  }
}

/// A running shmsink and its socket. One thread at a time may call it.
class ShmServer {
 public:
  /// Keeps `readers`, which must outlive it, up to date from a thread of its own.
  ShmServer(const std::filesystem::path& path, std::atomic<int>& readers)
      : pipeline_(build()),
        sink_(gst_bin_get_by_name(GST_BIN(pipeline_.get()), "sink")),
        source_(pipeline_.get(), "source", queued_frames) {
    make_folder(path.parent_path());
    free_socket_path(path);
    g_object_set(sink_.get(), "socket-path", path.c_str(), nullptr);
    g_signal_connect(sink_.get(), "client-connected", G_CALLBACK(count<1>), &readers);
    g_signal_connect(sink_.get(), "client-disconnected", G_CALLBACK(count<-1>), &readers);
    if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
      throw Error(fmt::format("cannot create the socket {}: is its folder writable, and /dev/shm?",
                              path.string()));
    }
    // Connecting takes write permission. The group may read the frames' memory already.
    if (chmod(path.c_str(), 0660) != 0) throw_errno("open the socket to its group");
  }

  gst::AppSource::Outcome push(const Packet& packet) {
    const GlibObject<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    const Owned<GstMessage, gst_message_unref> failure(
        gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR));
    if (failure) {
      GError* error = nullptr;
      gst_message_parse_error(failure.get(), &error, nullptr);
      throw Error("cannot share frames: " + gst::take_message(error));
    }
    if (!std::exchange(sized_, true)) {
      constexpr std::size_t padding = 4096;
      const auto bytes = static_cast<guint>(shared_frames * (packet.payload.size() + padding));
      g_object_set(sink_.get(), "shm-size", bytes, nullptr);
      reserve_shared_memory(bytes);
    }
    return source_.push(packet);
  }

 private:
  static void stop(GstElement* pipeline) {
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
  }

  static GstElement* build() {
    gst::require({"appsrc", "shmsink"});
    return GST_ELEMENT(gst_object_ref_sink(
        gst_parse_launch("appsrc name=source ! shmsink name=sink sync=false async=false "
                         "wait-for-connection=false enable-last-sample=false",
                         nullptr)));
  }

  template <int Change>
  static void count(GstElement*, int /*descriptor*/, std::atomic<int>* readers) {
    *readers += Change;
  }

  Owned<GstElement, stop> pipeline_;
  GlibObject<GstElement> sink_;
  gst::AppSource source_;
  bool sized_ = false;
};

class ShmSink final : public Sink {
 public:
  ShmSink(const Shm& settings, const SinkContext& context) : Sink(context), path_(settings.path) {
    attempt([] {});
  }

  /// The first frame is wanted for its caps, without which nobody can start to read.
  bool wants_frames() const override {
    const std::lock_guard lock(mutex_);
    return retry_at_ ? Clock::now() >= *retry_at_ : readers_ > 0 || caps_.empty();
  }

  bool needs_keyframe() const override { return false; }

  /// The first picture fixes the size for good, so it must be the camera's.
  bool shows_no_signal() const override {
    const std::lock_guard lock(mutex_);
    return !caps_.empty();
  }

  void describe(OutputStatus& status) const override {
    const std::lock_guard lock(mutex_);
    status.viewers = readers_;
    status.caps = caps_;
  }

  /// Readers who are connected no longer need the socket's name, so a deleted socket is made
  /// again only once they have gone.
  void poll() override {
    if (!server_ || readers_ > 0 || Clock::now() < next_check_) return;
    next_check_ = Clock::now() + std::chrono::seconds(1);
    attempt([&] {
      if (access(path_.c_str(), F_OK) != 0) throw_errno("find the socket " + path_.string());
    });
  }

  void deliver(const Packet& packet) override {
    attempt([&] {
      const auto outcome = server_->push(packet);
      if (outcome == gst::AppSource::Outcome::sent) reporter().sent(packet);
      if (outcome == gst::AppSource::Outcome::dropped) reporter().dropped();
    });
    const std::lock_guard lock(mutex_);
    if (caps_.empty()) caps_ = gst::caps_of(*packet.format);
  }

 private:
  /// Runs `action` with a server, which is started first if there is none.
  template <class Action>
  void attempt(const Action& action) {
    std::optional<Clock::time_point> retry_at;
    try {
      if (!server_) server_.emplace(path_, readers_);
      action();
      reporter().recovered();
    } catch (const Error& error) {
      server_.reset();
      readers_ = 0;
      retry_at = Clock::now() + reporter().failed(error);
    }
    const std::lock_guard lock(mutex_);
    retry_at_ = retry_at;
  }

  const std::filesystem::path path_;
  std::atomic<int> readers_ = 0;
  std::optional<ShmServer> server_;
  Clock::time_point next_check_;

  mutable std::mutex mutex_;
  std::string caps_;
  std::optional<Clock::time_point> retry_at_;
};

}  // namespace

std::unique_ptr<Sink> Shm::open(const SinkContext& context) const {
  return std::make_unique<ShmSink>(*this, context);
}

}  // namespace cutwater::output
