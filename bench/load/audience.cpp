#include "bench/load/audience.hpp"

#include <algorithm>
#include <utility>

#include "bench/load/rtsp_counter.hpp"
#include "core/base/time.hpp"
#include "ingest/live/connection.hpp"
#include "ingest/live_source.hpp"

namespace cutwater::bench {
namespace {

using namespace std::chrono_literals;

ingest::SourceSettings settings_for(const std::string& url) {
  return {.address = ingest::Address::parse(url), .stall_timeout = 30s};
}

}  // namespace

class Viewers::Timer final : private ingest::SourceObserver {
 public:
  Timer(const std::string& url, const Cameras& cameras)
      : cameras_(cameras), source_(settings_for(url), {}, *this) {}

  std::vector<double> take_latencies() {
    const std::lock_guard lock(mutex_);
    return std::exchange(latencies_, {});
  }

  std::atomic<long> frames = 0;

 private:
  void on_received() override { ++frames; }
  void on_frame(Frame frame) override {
    const auto sent = cameras_.sent_at(frame.picture);
    const std::lock_guard lock(mutex_);
    if (sent) latencies_.push_back(to_seconds(frame.timing.arrived - *sent));
  }

  const Cameras& cameras_;
  std::mutex mutex_;
  std::vector<double> latencies_;
  ingest::LiveSource source_;
};

class Viewers::Counter {
 public:
  explicit Counter(const std::string& url)
      : thread_([this, url](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            try {
              if (url.starts_with("rtsp:")) {
                count_rtsp_frames(url, frames, stop);
              } else {
                count(settings_for(url), stop);
              }
            } catch (const Error&) {
              sleep_until(Clock::now() + 200ms, stop);  // The relay may not be up yet.
            }
          }
        }) {}

  void request_stop() { thread_.request_stop(); }

  std::atomic<long> frames = 0;

 private:
  void count(const ingest::SourceSettings& settings, const std::stop_token& stop) {
    const auto queue = std::make_shared<ingest::PacketQueue>(ingest::PacketQueue::Limits{},
                                                             ingest::StallDetector(settings));
    ingest::TransportHistory history;
    const auto connection = ingest::connect(settings, queue, history);
    while (!stop.stop_requested()) {
      if (queue->pop(stop).packet) ++frames;
    }
  }

  std::jthread thread_;
};

Viewers::Viewers(const std::vector<std::string>& urls, const Cameras& cameras)
    : timer_(std::make_unique<Timer>(urls.front(), cameras)) {
  for (std::size_t i = 1; i < urls.size(); ++i)
    counters_.push_back(std::make_unique<Counter>(urls[i]));
}

Viewers::~Viewers() {
  for (const auto& counter : counters_) counter->request_stop();
}

bool Viewers::is_watching() const {
  return timer_->frames > 0 &&
         std::ranges::all_of(counters_, [](const auto& counter) { return counter->frames > 0; });
}

Viewers::Tally Viewers::take() {
  Tally tally{.frames = {timer_->frames.exchange(0)}, .latencies = timer_->take_latencies()};
  for (const auto& counter : counters_) tally.frames.push_back(counter->frames.exchange(0));
  return tally;
}

}  // namespace cutwater::bench
