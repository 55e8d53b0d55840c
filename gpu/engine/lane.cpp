#include "gpu/engine/lane.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/base/error.hpp"
#include "core/picture/picture.hpp"
#include "gpu/runtime/check.hpp"
#include "gpu/runtime/memory.hpp"

namespace cutwater::gpu {
namespace {

/// Bounds a batch's scratch memory and the time for which it keeps the GPU: 16 frames of 1080p.
constexpr Scheduler::Limit batch_limit{.frames = 64, .pixels = 16UL * 1920 * 1080};

Camera& camera_of(const Scheduler::Job& job) { return static_cast<Camera&>(job.state()); }

}  // namespace

Device::Device(int its_index)
    : index(its_index),
      device_pool(device_allocator(index)),
      pinned_pool(pinned_allocator(index)) {}

void Device::set_lost(const std::string& why) {
  const std::lock_guard lock(mutex_);
  if (!lost_) lost_ = why;
}

std::optional<std::string> Device::lost() const {
  const std::lock_guard lock(mutex_);
  return lost_;
}

bool Lane::work() {
  Flights fresh;
  for (Scheduler::Job& job : device_.scheduler.take(batch_limit)) {
    const Picture source = job.frame.picture;
    fresh.push_back({.job = std::move(job), .source = source});
  }
  Flights slow = std::exchange(yielded_, {});
  run(std::move(fresh));
  run(std::move(slow));
  return !yielded_.empty();
}

void Lane::run(Flights flights) {
  if (flights.empty()) return;
  try {
    fly(flights);
  } catch (const std::exception& error) {
    for (Flight& flight : flights) note_failure(flight, error);
    check_quietly(cudaStreamSynchronize(stream_.get()), "finish a failed batch");
  }
  for (Flight& flight : flights) {
    if (flight.error) {
      device_.scheduler.fail(std::move(flight.job), *flight.error);
    } else if (flight.phase == Phase::past_stages) {
      deliver(flight);
    } else if (flight.job.abandoned()) {
      device_.scheduler.drop(std::move(flight.job));
    } else {
      yielded_.push_back(std::move(flight));
    }
  }
}

void Lane::fly(Flights& flights) {
  check(cudaSetDevice(device_.index), "select the GPU");
  timeline_.clear();
  each(flights, &Lane::admit);
  upload_all(flights);

  const auto programs = each(flights, &Lane::write_program);
  timeline_.mark();
  executor_.run(programs, timeline_);

  const auto downloading = each(flights, &Lane::download);
  if (!downloading.empty()) timeline_.mark("download", downloading);
  timeline_.finish();
  each(flights, &Lane::read_back);
}

void Lane::upload_all(Flights& flights) {
  const auto on_host = [](const Flight& flight) {
    return flight.job.frame.picture.memory == Memory::host;
  };
  if (std::ranges::none_of(flights, on_host)) return;
  const std::lock_guard turn(device_.upload_turn);
  device_.last_upload.hold_back(stream_.get());
  timeline_.mark();
  timeline_.mark("upload", each(flights, &Lane::upload));
  device_.last_upload.record(stream_.get());
}

std::vector<Program*> Lane::each(Flights& flights, bool (Lane::*action)(Flight&)) {
  std::vector<Program*> programs;
  for (Flight& flight : flights) {
    try {
      if (!flight.error && (this->*action)(flight)) programs.push_back(&flight.program);
    } catch (const std::exception& error) {
      note_failure(flight, error);
      stream_.synchronize();  // Its copies may be under way, and nothing else will wait for them.
    }
  }
  return programs;
}

bool Lane::admit(Flight& flight) {
  if (flight.phase != Phase::waiting) return false;
  Admission& admission = camera_of(flight.job).admission;
  flight.trial_pool =
      admission.admit(flight.source.size(), flight.job.stages, device_.device_pool, device_.index);
  return true;
}

BufferPool& Lane::pool_for(Flight& flight) {
  return flight.trial_pool ? *flight.trial_pool : device_.device_pool;
}

bool Lane::upload(Flight& flight) {
  Picture& picture = flight.job.frame.picture;
  if (picture.memory == Memory::device) return false;
  picture = copy_picture(picture, pool_for(flight), Memory::device, stream_.get());
  flight.uploaded = picture;
  return true;
}

bool Lane::write_program(Flight& flight) {
  if (flight.phase != Phase::waiting) return true;
  flight.phase = Phase::in_stages;
  Camera& camera = camera_of(flight.job);
  camera.stages_done.hold_back(stream_.get());

  Context context(flight.program, pool_for(flight), device_.pinned_pool, stream_.get());
  const auto make = [](const auto& settings) { return make_step(settings); };
  for (const auto& [name, step] : camera.steps.follow(flight.job.stages, make)) {
    flight.program.buffers.push_back(step);
    flight.program.stage = name;
    step->run(flight.job.frame, context);
  }
  return true;
}

bool Lane::download(Flight& flight) {
  if (flight.program.passes_left() > 0) return false;
  Camera& camera = camera_of(flight.job);
  camera.stages_done.record(stream_.get());
  camera.admission.pass();
  flight.phase = Phase::past_stages;

  bool copying = false;
  const auto to_host = [&](const OwnedPlane& plane) {
    // A plane that no stage replaced is still on the host.
    for (const auto member : {&Picture::y, &Picture::cb, &Picture::cr}) {
      if ((flight.uploaded.*member).data == plane.data) return flight.source.*member;
    }
    OwnedPlane host = device_.pinned_pool.grid<std::uint8_t>(plane.size());
    flight.program.buffers.push_back(host.owner);  // Even if the next plane finds no memory.
    copy_plane(plane, host, stream_.get());
    copying = true;
    return host;
  };

  const auto& [picture, mask] = std::tie(flight.job.frame.picture, flight.job.frame.mask);
  const Wanted& wanted = flight.job.wanted;
  auto& pictures = flight.result.pictures;
  if (wanted(View::picture, Memory::device)) pictures(View::picture, Memory::device) = picture;
  if (wanted(View::picture, Memory::host)) {
    pictures(View::picture, Memory::host) =
        Picture{to_host(picture.y), to_host(picture.cb),   to_host(picture.cr),
                picture.color,      picture.sample_aspect, Memory::host};
  }
  for (const Memory memory : {Memory::host, Memory::device}) {
    if (!mask || !wanted(View::mask, memory)) continue;
    pictures(View::mask, memory) =
        mask_view(memory == Memory::host ? to_host(mask->plane) : mask->plane,
                  neutral_chroma_for(camera, picture.size(), memory), picture, memory);
  }
  device_.scheduler.pass_turn(flight.job);
  return copying;
}

const OwnedPlane& Lane::neutral_chroma_for(Camera& camera, Size picture, Memory memory) {
  OwnedPlane& plane = memory == Memory::host ? camera.host_neutral : camera.device_neutral;
  if (plane.size() == chroma_size(picture)) return plane;
  OwnedPlane made = neutral_chroma_plane(picture);
  if (memory == Memory::device) {
    const OwnedPlane host =
        std::exchange(made, device_.device_pool.grid<std::uint8_t>(made.size()));
    copy_plane(host, made, stream_.get());
    stream_.synchronize();
  }
  return plane = std::move(made);
}

bool Lane::read_back(Flight& flight) {
  if (flight.phase != Phase::past_stages) return false;
  for (const auto& use : flight.program.when_done) use(flight.job.frame);
  return true;
}

void Lane::note_failure(Flight& flight, const std::exception& error) {
  if (dynamic_cast<const DeviceLost*>(&error) != nullptr) device_.set_lost(error.what());
  if (!flight.error) flight.error = error.what();
  // A model is worth keeping unless it is half updated, or has missed the news of an outage.
  const bool missed_outage =
      flight.phase == Phase::waiting && flight.job.frame.timing.after_reconnect;
  if (flight.phase == Phase::in_stages || missed_outage) camera_of(flight.job).steps.reset();
}

void Lane::deliver(Flight& flight) {
  Frame& frame = flight.job.frame;
  for (const auto& [stage, time] : flight.program.times)
    flight.job.sink().on_stage_time(stage, time);
  flight.program = {};
  flight.result.timing = frame.timing;
  flight.result.findings = std::move(frame.findings);
  flight.result.solves = std::move(frame.solves);
  device_.scheduler.finish(std::move(flight.job), flight.result);
}

}  // namespace cutwater::gpu
