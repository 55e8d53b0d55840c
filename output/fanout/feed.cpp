#include "output/fanout/feed.hpp"

#include <algorithm>
#include <mutex>

#include "output/encode/no_signal.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t queued_frames = 15;
/// How far an encoder may fall behind, in the stream's time, whatever the frame rate.
constexpr Duration longest_backlog = 600ms;
constexpr Duration keyframe_interval = 2s;
/// Viewers who come and go must not turn every frame into a keyframe for the others.
constexpr Duration least_keyframe_interval = 200ms;
constexpr Duration no_signal_interval = 100ms;
/// Early viewers wait this long for the camera, since many keep the first size that they see.
constexpr Duration startup_patience = 3s;
constexpr Duration time_to_drain = 500ms;
constexpr Duration time_to_finish = 1500ms;

}  // namespace

bool Feed::Member::takes(const Item& item) const {
  return item.offered >= joined && sink->wants_frames() &&
         (!item.no_signal || sink->shows_no_signal());
}

template <class Visit>
void Feed::for_each_sink(const Visit& visit) const {
  const std::shared_lock lock(members_mutex_);
  for (const Member& member : members_) visit(*member.sink);
}

template <class Test>
bool Feed::any_member(const Test& test) const {
  const std::shared_lock lock(members_mutex_);
  return std::ranges::any_of(members_, test);
}

Feed::Feed(const Encoding& encoding, std::optional<int> cuda_device, Sink& first,
           OutputObserver& observer)
    : view_(encoding.view),
      encoder_(make_live_encoder(encoding, cuda_device)),
      memory_(encoder_->memory()),
      observer_(observer),
      members_{{&first, Clock::now()}},
      queue_(queued_frames),
      no_signal_from_(Clock::now() + startup_patience),
      last_source_{.size = {640, 360}, .frame_rate = Ratio{10, 1}},
      thread_([this] { run(); }) {}

Feed::~Feed() {
  stop();
  thread_.join();
}

void Feed::add(Sink& sink) {
  const std::lock_guard lock(members_mutex_);
  members_.push_back({&sink, Clock::now()});
}

void Feed::remove(Sink& sink) {
  const std::lock_guard lock(members_mutex_);
  std::erase_if(members_, [&](const Member& member) { return member.sink == &sink; });
  sink.finish(Clock::now() + time_to_finish);
}

void Feed::add_wanted(Wanted& wanted) const {
  if (watched()) wanted(view_, memory_) = true;
}

void Feed::offer(const Result& result, bool motion) {
  // Frames that were already on their way do not show that the camera is back.
  if (result.timing.arrived >= told_down_at_.load()) no_signal_from_ = Clock::time_point::max();
  const auto& picture = result.pictures(view_, memory_);
  if (!picture || !watched()) return;
  newest_time_ = result.timing.time;
  if (!queue_.put({*picture, result.timing, motion})) report_dropped();
}

void Feed::on_camera_down() {
  const auto now = Clock::now();
  told_down_at_ = now;
  no_signal_from_ = now;
}

void Feed::stop() {
  auto running = Clock::time_point::max();
  stopped_at_.compare_exchange_strong(running, Clock::now());
  queue_.close();
}

void Feed::run() {
  while (!queue_.finished()) {
    for_each_sink([](Sink& sink) { sink.tend(); });
    auto item = queue_.take(no_signal_interval);
    if (!item) {
      if (!queue_.finished()) idle();
    } else if (Clock::now() - time_to_drain > stopped_at_.load() ||
               newest_time_.load() - item->timing.time > longest_backlog) {
      report_dropped();
    } else {
      const Picture& picture = item->picture;
      last_source_ = {.size = picture.size(),
                      .color = picture.color,
                      .sample_aspect = picture.sample_aspect,
                      .frame_rate = item->timing.frame_rate};
      no_signal_picture_.reset();
      encode(std::move(*item));
    }
  }
  for_each_sink([&](Sink& sink) { sink.finish(stopped_at_.load() + time_to_finish); });
}

void Feed::idle() {
  if (!watched()) encoder_->rest();
  const auto now = Clock::now();
  if (now < no_signal_from_.load()) return;

  for_each_sink([](Sink& sink) {
    if (!sink.shows_no_signal()) sink.pause();
  });
  Item item{.timing = {.frame_rate = last_source_.nominal_rate(), .arrived = now},
            .no_signal = true};
  if (!any_member([&](const Member& member) { return member.takes(item); })) return;
  if (!no_signal_picture_) no_signal_picture_ = draw_no_signal(last_source_);
  item.picture = *no_signal_picture_;
  encode(std::move(item));
}

void Feed::encode(Item item) {
  item.timing.time = clock_.place(item);
  try {
    const auto start = Clock::now();
    auto packets = encoder_->encode(item.picture, item.timing, keyframe_due(item));
    if (!item.no_signal) observer_.on_encode_time(Clock::now() - start);
    encoder_name_ = encoder_->name();
    showing_no_signal_ = item.no_signal;
    if (std::exchange(failing_, false)) {
      for_each_sink([](Sink& sink) { sink.reporter().recovered(); });
    }
    for (Packet& packet : packets) distribute(std::move(packet), item);
  } catch (const std::exception& error) {
    encoder_->rest();
    failing_ = true;
    for_each_sink([&](Sink& sink) { sink.reporter().failed(error); });
  }
}

bool Feed::keyframe_due(const Item& item) const {
  // Recordings leave out "no signal", so the camera's pictures must not be predicted from it.
  if (item.no_signal != showing_no_signal_) return true;
  const Duration age = item.timing.time - last_keyframe_;
  if (age >= keyframe_interval) return true;
  return age >= least_keyframe_interval && any_member([&](const Member& member) {
           return member.takes(item) && member.sink->needs_keyframe();
         });
}

void Feed::distribute(Packet packet, const Item& item) {
  if (packet.keyframe) last_keyframe_ = packet.dts;
  packet.arrived = item.timing.arrived;
  packet.wall = item.timing.wall;
  packet.motion = item.motion;
  packet.no_signal = item.no_signal;
  const std::shared_lock lock(members_mutex_);
  for (const Member& member : members_) {
    if (member.takes(item)) member.sink->deliver(packet);
  }
}

bool Feed::watched() const {
  return any_member([](const Member& member) { return member.sink->wants_frames(); });
}

void Feed::report_dropped() const {
  for_each_sink([](Sink& sink) {
    if (sink.wants_frames()) sink.reporter().dropped();
  });
}

Duration Feed::PacketClock::place(const Item& item) {
  const Timing& timing = item.timing;
  Duration time = timing.time + offset_;
  if (last_arrived_ && (item.no_signal || interrupted_ || time <= last_)) {
    time = last_ + std::max<Duration>(timing.arrived - *last_arrived_, 1ms);
    offset_ = time - timing.time;
  }
  last_ = time;
  last_arrived_ = timing.arrived;
  interrupted_ = item.no_signal;
  return time;
}

}  // namespace cutwater::output
