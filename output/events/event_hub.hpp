#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "output/events/event.hpp"
#include "output/events/settings.hpp"

namespace cutwater::output {

/// Takes every camera's events to the file, the broker and a listener. It must outlive the
/// cameras. Any thread may call it, and only `configure` and the destructor wait.
class EventHub {
 public:
  /// Called for each event in order, on the thread that raised it. It must not wait.
  using Listener = std::function<void(const Event&)>;

  /// Events given up since the start, because a queue was full.
  struct Dropped {
    std::uint64_t file = 0;
    std::uint64_t mqtt = 0;
  };

  /// A file or a broker that cannot be reached is logged and tried again; nothing is thrown for it.
  explicit EventHub(const EventSettings& settings, Listener listener = {});
  /// Delivers what is queued, for at most half a second to each destination.
  ~EventHub();

  /// Replaces the destinations whose settings differ.
  void configure(const EventSettings& settings);

  void publish(const Event& event);
  /// Makes a zone known to the broker, as `OFF`.
  void add_zone(const std::string& camera, const std::string& zone);
  /// Undoes one `add_zone`. The broker keeps the zone's last state, which is `OFF`.
  void release_zone(const std::string& camera, const std::string& zone);
  /// Undoes one `add_zone`. If it was the last, the broker forgets the zone.
  void remove_zone(const std::string& camera, const std::string& zone);

  Dropped dropped() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace cutwater::output
