#include "ingest/live/connection.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "core/base/time.hpp"
#include "ingest/demux/demuxer.hpp"

namespace cutwater::ingest {
namespace {

using namespace std::chrono_literals;

/// Says when each packet of a recording is due, so that it plays at its own rate.
class Pacer {
 public:
  Clock::time_point due(const Packet& packet) {
    const auto time = packet.dts != no_time ? std::optional(packet.dts) : std::nullopt;
    Duration step = packet.format->frame_interval();
    if (time && last_ && *time > *last_ && *time - *last_ < std::max<Duration>(10s, 2 * step)) {
      step = *time - *last_;
    }
    last_ = time;
    // After a delay it does not catch up, because a burst of frames would be dropped as overload.
    due_ = due_ ? std::max(*due_ + step, Clock::now() - step) : Clock::now();
    return *due_;
  }

 private:
  std::optional<Duration> last_;
  std::optional<Clock::time_point> due_;
};

void play(const SourceSettings& settings, PacketQueue& queue, const std::stop_token& stop) {
  const Address::Kind kind = settings.address.kind;
  Pacer pacer;
  std::shared_ptr<const StreamFormat> format;
  do {
    Demuxer demuxer(settings, stop);
    const bool paced = demuxer.is_recording();
    queue.note_life(Clock::now());
    queue.announce_audio(demuxer.audio_format());
    bool empty = true;
    while (auto packet = demuxer.read()) {
      if (packet->track == Track::audio) {
        queue.push(std::move(*packet));
        continue;
      }
      if (std::exchange(empty, false) && !(format && *format == *packet->format)) {
        format = packet->format;
      }
      packet->format = format;
      if (paced) {
        const Clock::time_point due = pacer.due(*packet);
        queue.note_life(due);
        sleep_until(due, stop);
        packet->arrived = Clock::now();
      }
      if (stop.stop_requested()) return;
      queue.push(std::move(*packet));
    }
    if (kind == Address::Kind::network || kind == Address::Kind::device) {
      throw Error("the source ended its stream");
    }
    if (empty) throw Error("there are no frames in it");
  } while (settings.loop && kind == Address::Kind::file);
}

class DemuxerConnection final : public SourceConnection {
 public:
  DemuxerConnection(const SourceSettings& settings, std::shared_ptr<PacketQueue> queue) {
    std::packaged_task task([settings, queue = std::move(queue)](const std::stop_token& stop) {
      try {
        play(settings, *queue, stop);
        queue->close();
      } catch (const std::exception&) {
        queue->close(std::current_exception());
      }
    });
    finished_ = task.get_future();
    thread_ = std::jthread(std::move(task));
  }

  /// Nothing interrupts a name lookup or a read from a device, so a thread that is stuck in one is
  /// detached. It owns everything that it uses.
  ~DemuxerConnection() override {
    thread_.request_stop();
    if (finished_.wait_for(500ms) == std::future_status::timeout) thread_.detach();
  }

 private:
  std::future<void> finished_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<SourceConnection> connect_demuxer(const SourceSettings& settings,
                                                  const std::shared_ptr<PacketQueue>& queue) {
  return std::make_unique<DemuxerConnection>(settings, queue);
}

}  // namespace cutwater::ingest
