#include "output/fanout/encoded_stream.hpp"

#include <algorithm>

#include "output/encode/no_signal.hpp"

namespace cutwater::output {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t queued_frames = 15;
constexpr std::size_t queued_audio_packets = 1000;
/// How far an encoder may fall behind, in the stream's time, whatever the frame rate.
constexpr Duration longest_backlog = 600ms;
/// Viewers who come and go must not turn every frame into a keyframe for the others.
constexpr Duration least_keyframe_interval = 200ms;
/// Early viewers wait this long for the camera, since many keep the first size that they see.
constexpr Duration wait_for_first_frame = 3s;
constexpr Duration pause_after_failure = 500ms;
constexpr Duration time_to_drain = 500ms;

}  // namespace

bool EncodedStream::Item::is_for(const Sink& sink) const {
  return sink.wants_frames() && (!no_signal || sink.shows_no_signal());
}

EncodedStream::EncodedStream(const Encoding& encoding, std::optional<int> cuda_device,
                             OutputObserver& observer, const MakeEncoder& make_encoder)
    : view_(encoding.view),
      encoder_(make_encoder(encoding, cuda_device, [this] { task_.wake(); })),
      memory_(encoder_->memory()),
      observer_(observer),
      queue_(queued_frames),
      no_signal_from_(Clock::now() + wait_for_first_frame),
      // Cameras on a GPU share its encoder, so their keyframes should not come together.
      keyframes_(encoding.keyframe_interval.value_or(default_keyframe_interval),
                 cuda_device ? KeyframeSchedule::next_stagger() : 0),
      last_source_{.size = {640, 360}, .frame_rate = Ratio{10, 1}} {}

EncodedStream::~EncodedStream() {
  EncodedStream::stop();
  finished_.wait();
}

void EncodedStream::add_wanted(Wanted& wanted) const {
  if (sinks().any_wants_frames()) wanted(view_, memory_) = true;
}

void EncodedStream::offer(const Result& result, const CameraState& state, Clock::time_point made) {
  // Frames that were already on their way do not show that the camera is back.
  if (result.timing.arrived >= told_down_at_.load()) no_signal_from_ = Clock::time_point::max();
  audio_format_ = state.audio_format;
  const auto& preferred = result.pictures(view_, memory_);
  const auto& picture = preferred ? preferred : result.pictures(view_, Memory::host);
  if (!picture || !sinks().any_wants_frames()) return;
  if (stopped_at_.load() != Clock::time_point::max()) return report_dropped();
  newest_time_ = result.timing.time;
  if (!queue_.put({.picture = *picture, .timing = result.timing, .state = state, .made = made}))
    report_dropped();
  task_.wake();
}

void EncodedStream::on_no_pictures() {
  const auto now = Clock::now();
  told_down_at_ = now;
  no_signal_from_ = now;
}

void EncodedStream::on_source_packet(const Packet& packet, const CameraState& state) {
  audio_format_ = state.audio_format;
  // The camera may not be decoded while nobody watches, but it is up.
  if (packet.track == Track::video && !sinks().any_wants_frames())
    no_signal_from_ = std::max(no_signal_from_.load(), Clock::now() + wait_for_first_frame);
  const auto listens = [](const Sink& sink) { return sink.takes_audio() && sink.wants_frames(); };
  if (packet.track != Track::audio || !sinks().any(listens)) return;
  const std::lock_guard lock(audio_mutex_);
  if (audio_.size() == queued_audio_packets) audio_.pop_front();
  audio_.push_back(packet);
}

void EncodedStream::stop() {
  auto running = Clock::time_point::max();
  stopped_at_.compare_exchange_strong(running, Clock::now());
  queue_.close();
  task_.wake();
}

// Each call encodes one picture at most, so that the streams share the pool fairly.
void EncodedStream::step() {
  if (closed_) return;
  sinks().for_each([](Sink& sink) { sink.poll(); });
  if (in_progress_) receive([&] { return encoder_->collect(); });
  if (in_progress_) return;

  if (auto item = queue_.take({})) {
    process(std::move(*item));
    if (!in_progress_) task_.wake();
  } else if (queue_.finished()) {
    sinks().for_each(
        [&](Sink& sink) { sink.finish(stopped_at_.load() + SinkSet::time_to_finish); });
    encoder_->close();
    closed_ = true;
    finished_.count_down();
  } else if (Clock::now() - last_started_ >= PooledTask::idle_period / 2) {
    idle();
  }
}

void EncodedStream::process(Item item) {
  if (Clock::now() - time_to_drain > stopped_at_.load() || Clock::now() < retry_at_ ||
      newest_time_.load() - item.timing.time > longest_backlog) {
    report_dropped();
    return;
  }
  last_source_ = {.size = item.picture.size(),
                  .color = item.picture.color,
                  .sample_aspect = item.picture.sample_aspect,
                  .frame_rate = item.timing.frame_rate};
  no_signal_picture_.reset();
  encode(std::move(item));
}

void EncodedStream::idle() {
  if (!sinks().any_wants_frames()) encoder_->close();
  const auto now = Clock::now();
  if (now < no_signal_from_.load() || now < retry_at_) return;

  sinks().for_each([](Sink& sink) {
    if (!sink.shows_no_signal()) sink.pause();
  });
  Item item{.timing = {.frame_rate = last_source_.nominal_rate(), .arrived = now},
            .state = {.audio_format = audio_format_},
            .no_signal = true};
  if (!sinks().any([&](const Sink& sink) { return item.is_for(sink); })) return;
  if (!no_signal_picture_) no_signal_picture_ = draw_no_signal(last_source_);
  item.picture = *no_signal_picture_;
  encode(std::move(item));
}

void EncodedStream::encode(Item item) {
  item.timing.time = clock_.place(item);
  last_started_ = Clock::now();
  const Item& next = in_progress_.emplace(std::move(item));
  receive([&] { return encoder_->encode(next.picture, next.timing, keyframe_due(next)); });
}

bool EncodedStream::keyframe_due(const Item& item) const {
  // Recordings leave out "no signal", so the camera's pictures must not be predicted from it.
  if (item.no_signal != showing_no_signal_ || keyframes_.is_due(item.timing.time)) return true;
  const auto is_waiting = [&](const Sink& sink) {
    return item.is_for(sink) && sink.needs_keyframe();
  };
  return item.timing.time - keyframes_.last() >= least_keyframe_interval &&
         sinks().any(is_waiting, item.made);
}

template <class Produce>
void EncodedStream::receive(const Produce& produce) {
  try {
    std::vector<Packet> packets = produce();
    if (packets.empty() && encoder_->busy()) return;
    if (!in_progress_->no_signal) observer_.on_encode_time(Clock::now() - last_started_);
    encoder_name_ = encoder_->name();
    showing_no_signal_ = in_progress_->no_signal;
    if (std::exchange(failing_, false)) {
      sinks().for_each([](Sink& sink) { sink.reporter().recovered(); });
    }
    distribute_audio(*in_progress_);
    for (Packet& packet : packets) distribute(std::move(packet), *in_progress_);
  } catch (const std::exception& error) {
    encoder_->close();
    failing_ = true;
    // Opening takes GPU memory or an NVENC stream, which would hold up the other cameras.
    retry_at_ = Clock::now() + pause_after_failure;
    if (!in_progress_->no_signal) report_dropped();
    sinks().for_each([&](Sink& sink) { sink.reporter().failed(error); });
  }
  in_progress_.reset();
}

void EncodedStream::distribute(Packet packet, const Item& item) {
  if (packet.keyframe) keyframes_.on_keyframe(item.timing.time);
  packet.arrived = item.timing.arrived;
  packet.wall = item.timing.wall;
  packet.motion = item.state.motion;
  packet.audio_format = item.state.audio_format;
  packet.no_signal = item.no_signal;
  sinks().for_each(
      [&](Sink& sink) {
        if (item.is_for(sink)) sink.offer(packet);
      },
      item.made);
}

/// Hands out the sound up to the picture's time, shifted as the picture's time was.
void EncodedStream::distribute_audio(const Item& item) {
  std::vector<Packet> due;
  {
    const std::lock_guard lock(audio_mutex_);
    while (!item.no_signal && !audio_.empty() &&
           audio_.front().dts + clock_.offset() < item.timing.time) {
      due.push_back(std::move(audio_.front()));
      audio_.pop_front();
    }
  }
  for (Packet& packet : due) {
    packet.pts += clock_.offset();
    packet.dts += clock_.offset();
    distribute(std::move(packet), item);
  }
}

void EncodedStream::report_dropped() const {
  sinks().for_each([](Sink& sink) {
    if (sink.wants_frames()) sink.reporter().dropped();
  });
}

Duration EncodedStream::PacketClock::place(const Item& item) {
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
