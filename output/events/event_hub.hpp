#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/picture/picture.hpp"
#include "output/events/event.hpp"
#include "output/events/settings.hpp"

namespace cutwater::output {

struct EventSinkStatus {
  std::string_view name;  ///< `file`, `mqtt` or `snapshots`.
  bool is_configured = false;
  std::string error;          ///< Empty while it works.
  std::uint64_t dropped = 0;  ///< What was given up since the start, because its queue was full.
};

/// The picture of a motion, in the memory that the JPEG encoder of that device reads.
struct MotionPicture {
  Picture picture;
  std::optional<int> cuda_device;
};

/// What the hub needs to carry on after a restart.
struct RestartContext {
  std::optional<std::filesystem::path> state_dir;
  /// Tells this daemon from others that share its `instance`, and is the same at each start.
  std::string identity;
  /// Those that it starts with. It takes over what an earlier run left waiting for them.
  std::set<std::string> cameras;
};

/// Takes every camera's events to the file, the broker and a listener. It must outlive the
/// cameras. Any thread may call it, and only `configure`, `finish` and the destructor wait.
class EventHub {
 public:
  /// Called for each event in order, on the thread that raised it. It must not wait.
  using Listener = std::function<void(const Event&)>;

  /// A file or a broker that cannot be reached is logged and tried again; nothing is thrown for it.
  explicit EventHub(const EventSettings& settings, Listener listener = {},
                    RestartContext restart = {});
  ~EventHub();

  /// Replaces the sinks whose settings differ. A broker that is left forgets our cameras.
  void configure(const EventSettings& settings);
  /// Gives each sink half a second to deliver what is queued, and closes it.
  void finish();

  /// With a picture, a `motion_end` gains its `snapshot`.
  void publish(Event event, std::optional<MotionPicture> picture = {});
  bool wants_pictures() const;
  /// Sends no broker a picture that the camera has published so far.
  void withdraw_picture(const std::string& camera);
  /// Whether the snapshot of that file name is still waiting to be written.
  bool is_writing_snapshot(const std::string& name) const;

  /// Makes a camera and its zones known to the broker, which forgets any other zones of it.
  void set_zones(const std::string& camera, const std::vector<std::string>& zones);
  /// For a camera that stops without a `camera_down`.
  void set_unavailable(const std::string& camera);
  /// Has the broker forget every camera but `ours`, those of earlier runs too. It spares
  /// `elsewhere`, which other instances now run. A new broker is told `online` only after this.
  void keep_only(const std::set<std::string>& ours, const std::set<std::string>& elsewhere);

  /// Every kind of sink, configured or not.
  std::vector<EventSinkStatus> sinks() const;

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace cutwater::output
