#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "core/base/bounded_queue.hpp"
#include "output/encode/encoder.hpp"
#include "output/fanout/sink.hpp"

namespace cutwater::output {

/// One encoder on its own thread, and the sinks that share its packets. The sinks and the observer
/// must outlive it. Any thread may call it, and only the destructor waits.
class Feed {
 public:
  Feed(const Encoding& encoding, std::optional<int> cuda_device, Sink& first,
       OutputObserver& observer);
  ~Feed();

  /// The sink gets no picture that was offered earlier, perhaps under another redaction.
  void add(Sink& sink);
  /// Finishes the sink, and does not call it again.
  void remove(Sink& sink);

  /// Adds this feed's picture, if any of its sinks wants frames.
  void add_wanted(Wanted& wanted) const;
  void offer(const Result& result, bool motion);
  void on_camera_down();
  /// Encodes what is queued, if that is quick, and then finishes the sinks.
  void stop();

  /// Empty until something has been encoded.
  std::string_view encoder_name() const { return encoder_name_.load(); }

 private:
  struct Item {
    Picture picture;
    Timing timing;
    bool motion = false;
    bool no_signal = false;
    Clock::time_point offered = Clock::now();
  };

  struct Member {
    Sink* sink;
    Clock::time_point joined;

    bool takes(const Item& item) const;
  };

  /// Keeps the packets' time rising at its true pace through the "no signal" pictures.
  class PacketClock {
   public:
    Duration place(const Item& item);

   private:
    Duration offset_{};
    Duration last_{};
    std::optional<Clock::time_point> last_arrived_;
    bool interrupted_ = false;
  };

  void run();
  void idle();
  void encode(Item item);
  bool keyframe_due(const Item& item) const;
  void distribute(Packet packet, const Item& item);
  bool watched() const;
  void report_dropped() const;
  template <class Visit>
  void for_each_sink(const Visit& visit) const;
  template <class Test>
  bool any_member(const Test& test) const;

  const View view_;
  const std::unique_ptr<Encoder> encoder_;
  const Memory memory_;
  OutputObserver& observer_;

  mutable std::shared_mutex members_mutex_;
  std::vector<Member> members_;

  BoundedQueue<Item> queue_;
  std::atomic<Duration> newest_time_{};
  std::atomic<Clock::time_point> told_down_at_{Clock::time_point::min()};
  std::atomic<Clock::time_point> no_signal_from_;
  std::atomic<Clock::time_point> stopped_at_{Clock::time_point::max()};
  std::atomic<const char*> encoder_name_{""};

  // These belong to the thread.
  PacketClock clock_;
  StreamFormat last_source_;  ///< "No signal" copies it, so that viewers meet no change.
  std::optional<Picture> no_signal_picture_;
  Duration last_keyframe_{};
  bool showing_no_signal_ = false;
  bool failing_ = false;

  std::thread thread_;
};

}  // namespace cutwater::output
