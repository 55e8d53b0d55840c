#include "output/events/event_hub.hpp"

#include <map>
#include <mutex>
#include <utility>

#include <glib.h>

#include "core/base/glib.hpp"
#include "core/base/log.hpp"
#include "output/events/event_file.hpp"
#include "output/events/mqtt_publisher.hpp"
#include "output/events/mqtt_spool.hpp"
#include "output/events/mqtt_topics.hpp"
#include "output/events/snapshot_writer.hpp"

namespace cutwater::output {
namespace {

bool same_broker(const std::optional<MqttSettings>& a, const std::optional<MqttSettings>& b) {
  return a && b && a->host == b->host && a->port == b->port;
}

/// A broker ends a client's old connection when the same id connects again, so the old last will
/// cannot come after the new `online`. Every broker must accept 23 letters and digits.
std::string client_id(const MqttSettings& settings, const std::string& identity) {
  const GlibText digest(g_compute_checksum_for_string(
      G_CHECKSUM_SHA256, (settings.instance + '/' + identity).c_str(), -1));
  return fmt::format("cutwater{:.15}", digest.get());
}

}  // namespace

struct EventHub::Impl {
  Impl(Listener on_event, RestartContext context)
      : listener(std::move(on_event)), restart(std::move(context)) {}

  /// The old value is destroyed outside the lock, so that no camera waits for a sink to finish.
  template <class T>
  void replace(T& member, T value) {
    const std::lock_guard lock(mutex);
    std::swap(member, value);
  }

  void configure_file(const std::optional<EventFileSettings>& next) {
    auto other = next ? std::make_unique<EventFile>(*next) : nullptr;  // Destroyed after the lock.
    const std::lock_guard lock(mutex);
    if (file && other) other->take_over_from(*file);
    std::swap(file, other);
  }

  void configure_mqtt(const std::optional<MqttSettings>& next) {
    const bool stays = same_broker(next, settings.mqtt);
    if (outbox && !stays) {
      const std::lock_guard lock(mutex);
      for (const auto& [camera, presence] : cameras) outbox->declare(camera, {});
    }
    // The old connection's `offline` must come before the new one's `online`.
    replace(publisher, {});
    if (spool && next && (!stays || next->instance != settings.mqtt->instance)) spool->discard();
    if (!stays || next->instance != settings.mqtt->instance) spool.reset();

    const auto next_outbox = stays ? outbox : (next ? std::make_shared<MqttOutbox>() : nullptr);
    if (outbox && next_outbox && !stays) {
      // The old address may have been a mistake, in which case all events are still waiting.
      for (const MqttMessage& event : outbox->events_after(0))
        next_outbox->add_event(event.topic, event.payload);
    }
    if (next && !spool && restart.state_dir) {
      spool = std::make_unique<MqttSpool>(*restart.state_dir, *next, next_outbox, restart.cameras);
    }
    const std::lock_guard lock(mutex);
    settings.mqtt = next;
    outbox = next_outbox;
    if (!next) return;
    for (const auto& [camera, presence] : cameras) declare(camera);
    publisher = std::make_unique<MqttPublisher>(*next, client_id(*next, restart.identity), outbox);
  }

  void declare(const std::string& camera) {
    if (outbox) outbox->declare(camera, retained_values(camera, cameras[camera], *settings.mqtt));
  }

  template <class Change>
  void update_presence(const std::string& camera, Change change) {
    const auto found = cameras.find(camera);
    if (found == cameras.end()) return;
    change(found->second);
    if (!outbox) return;
    for (const auto& [topic, value] : state_values(camera, found->second)) {
      outbox->update(topic, value);
    }
  }

  void save_picture(Event& event, MotionPicture picture) {
    SnapshotJob job{std::move(picture), snapshots->next_name(event.time)};
    if (!job.file_name.empty()) event.motion->snapshot = "/api/snapshots/" + job.file_name;
    if (outbox) {
      job.on_encoded = [to = outbox, topic = snapshot_topic(event.camera), taken = Clock::now()](
                           std::string jpeg) { to->update(topic, std::move(jpeg), taken); };
    }
    if (!snapshots->write(std::move(job))) count_overflow(dropped_snapshots, "their snapshots");
  }

  void count_overflow(std::uint64_t& count, std::string_view sink) {
    ++count;
    overflows.write(log::Level::warning,
                    fmt::format("too many events wait for {}; the oldest is dropped", sink));
  }

  const Listener listener;
  const RestartContext restart;
  std::mutex configuring;  ///< Guards `spool`, and with `mutex` the changes to the sinks.
  std::unique_ptr<MqttSpool> spool;

  std::mutex mutex;
  EventSettings settings;
  std::unique_ptr<EventFile> file;
  std::unique_ptr<SnapshotWriter> snapshots;
  std::shared_ptr<MqttOutbox> outbox;
  std::unique_ptr<MqttPublisher> publisher;
  std::map<std::string, CameraPresence> cameras;
  std::uint64_t dropped_lines = 0, dropped_messages = 0, dropped_snapshots = 0;
  log::Throttle overflows;
};

EventHub::EventHub(const EventSettings& settings, Listener listener, RestartContext restart)
    : impl_(std::make_unique<Impl>(std::move(listener), std::move(restart))) {
  configure(settings);
}

EventHub::~EventHub() { finish(); }

void EventHub::configure(const EventSettings& settings) {
  Impl& hub = *impl_;
  const std::lock_guard configuring(hub.configuring);
  const EventSettings old = hub.settings;
  if (settings.file != old.file) hub.configure_file(settings.file);
  if (settings.snapshots != old.snapshots || settings.needs_pictures() != old.needs_pictures()) {
    hub.replace(hub.snapshots, settings.needs_pictures()
                                   ? std::make_unique<SnapshotWriter>(settings.snapshots)
                                   : nullptr);
  }
  if (settings.mqtt != old.mqtt) hub.configure_mqtt(settings.mqtt);
  hub.replace(hub.settings, settings);
}

void EventHub::finish() {
  Impl& hub = *impl_;
  const std::lock_guard configuring(hub.configuring);
  // Each may still hand work to the next.
  hub.replace(hub.snapshots, {});
  hub.replace(hub.publisher, {});
  hub.spool.reset();
  hub.replace(hub.file, {});
}

void EventHub::publish(Event event, std::optional<MotionPicture> picture) {
  Impl& hub = *impl_;
  const std::lock_guard lock(hub.mutex);
  if (picture && hub.snapshots) hub.save_picture(event, std::move(*picture));
  const std::string json = to_json(event);
  if (hub.file && !hub.file->write(json)) hub.count_overflow(hub.dropped_lines, "the file");
  if (hub.outbox && !hub.outbox->add_event(events_topic(event.camera), json)) {
    hub.count_overflow(hub.dropped_messages, "the MQTT broker");
  }
  hub.update_presence(event.camera, [&](CameraPresence& presence) {
    if (event.type == Event::Type::camera_up) presence.is_available = true;
    if (event.type == Event::Type::camera_down) presence.is_available = false;
    if (event.motion && presence.motion_by_zone.contains(event.motion->zone)) {
      presence.motion_by_zone[event.motion->zone] = event.type == Event::Type::motion_start;
    }
  });
  if (hub.listener) hub.listener(event);
}

bool EventHub::wants_pictures() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->snapshots != nullptr;
}

void EventHub::withdraw_picture(const std::string& camera) {
  const std::lock_guard lock(impl_->mutex);
  if (impl_->outbox) impl_->outbox->withdraw(snapshot_topic(camera));
}

bool EventHub::is_writing_snapshot(const std::string& name) const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->snapshots && impl_->snapshots->is_pending(name);
}

void EventHub::set_zones(const std::string& camera, const std::vector<std::string>& zones) {
  const std::lock_guard lock(impl_->mutex);
  auto& motion_by_zone = impl_->cameras[camera].motion_by_zone;
  auto before = std::exchange(motion_by_zone, {});
  for (const std::string& zone : zones) motion_by_zone[zone] = before[zone];
  impl_->declare(camera);
}

void EventHub::set_unavailable(const std::string& camera) {
  const std::lock_guard lock(impl_->mutex);
  impl_->update_presence(camera, [](CameraPresence& presence) { presence.is_available = false; });
}

void EventHub::keep_only(const std::set<std::string>& ours,
                         const std::set<std::string>& elsewhere) {
  const std::lock_guard lock(impl_->mutex);
  std::erase_if(impl_->cameras, [&](const auto& entry) { return !ours.contains(entry.first); });
  if (!impl_->outbox) return;
  std::set<std::string> gone;
  for (const auto& [topic, use] : impl_->outbox->topics()) {
    if (!ours.contains(use.camera)) gone.insert(use.camera);
  }
  for (const std::string& camera : gone) {
    elsewhere.contains(camera) ? impl_->outbox->disown(camera) : impl_->outbox->declare(camera, {});
  }
  impl_->outbox->set_complete();
}

std::vector<EventSinkStatus> EventHub::sinks() const {
  Impl& hub = *impl_;
  const std::lock_guard lock(hub.mutex);
  const auto error_of = [](const auto& sink) { return sink ? sink->error() : ""; };
  return {{"file", hub.settings.file.has_value(), error_of(hub.file), hub.dropped_lines},
          {"mqtt", hub.settings.mqtt.has_value(), error_of(hub.publisher), hub.dropped_messages},
          {"snapshots", hub.settings.snapshots.has_value(), error_of(hub.snapshots),
           hub.dropped_snapshots}};
}

}  // namespace cutwater::output
