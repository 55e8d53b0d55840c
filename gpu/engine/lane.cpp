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

GpuChannelState& camera_of(const Scheduler::Job& job) {
  return static_cast<GpuChannelState&>(job.state());
}

}  // namespace

DeviceState::DeviceState(int its_index)
    : index(its_index),
      device_pool(device_allocator(index)),
      pinned_pool(pinned_allocator(index)) {}

void DeviceState::set_lost(const std::string& why) {
  const std::lock_guard lock(mutex_);
  if (!lost_) lost_ = why;
}

std::optional<std::string> DeviceState::lost() const {
  const std::lock_guard lock(mutex_);
  return lost_;
}

bool Lane::work() {
  Tasks fresh;
  for (Scheduler::Job& job : device_.scheduler.take(batch_limit)) {
    const Picture source = job.frame.picture;
    fresh.push_back({.job = std::move(job), .source = source});
  }
  Tasks slow = std::exchange(yielded_, {});
  run(std::move(fresh));
  run(std::move(slow));
  return !yielded_.empty();
}

void Lane::run(Tasks tasks) {
  if (tasks.empty()) return;
  try {
    process(tasks);
  } catch (const std::exception& error) {
    for (Task& task : tasks) note_failure(task, error);
    check_quietly(cudaStreamSynchronize(stream_.get()), "finish a failed batch");
  }
  for (Task& task : tasks) {
    if (task.error) {
      device_.scheduler.fail(std::move(task.job), *task.error);
    } else if (task.phase == Phase::past_stages) {
      deliver(task);
    } else if (task.job.abandoned()) {
      device_.scheduler.drop(std::move(task.job));
    } else {
      yielded_.push_back(std::move(task));
    }
  }
}

void Lane::process(Tasks& tasks) {
  use_device(device_.index);
  timer_.clear();
  each(tasks, &Lane::admit);
  upload_all(tasks);

  const auto programs = each(tasks, &Lane::write_program);
  timer_.mark();
  executor_.run(programs, timer_);

  const auto downloading = each(tasks, &Lane::download);
  if (!downloading.empty()) timer_.mark("download", downloading);
  timer_.finish();
  each(tasks, &Lane::read_back);
}

void Lane::upload_all(Tasks& tasks) {
  const auto on_host = [](const Task& task) {
    return task.job.frame.picture.memory == Memory::host;
  };
  if (std::ranges::none_of(tasks, on_host)) return;
  const std::lock_guard turn(device_.upload_turn);
  stream_.wait_for(device_.last_upload);
  timer_.mark();
  timer_.mark("upload", each(tasks, &Lane::upload));
  device_.last_upload.record(stream_);
}

std::vector<Program*> Lane::each(Tasks& tasks, bool (Lane::*action)(Task&)) {
  std::vector<Program*> programs;
  for (Task& task : tasks) {
    try {
      if (!task.error && (this->*action)(task)) programs.push_back(&task.program);
    } catch (const std::exception& error) {
      note_failure(task, error);
      stream_.synchronize();  // Its copies may be under way, and nothing else will wait for them.
    }
  }
  return programs;
}

bool Lane::admit(Task& task) {
  if (task.phase != Phase::waiting) return false;
  Admission& admission = camera_of(task.job).admission;
  task.trial_pool =
      admission.admit(task.source.size(), task.job.stages, device_.device_pool, device_.index);
  return true;
}

BufferPool& Lane::pool_for(Task& task) {
  return task.trial_pool ? *task.trial_pool : device_.device_pool;
}

bool Lane::upload(Task& task) {
  Picture& picture = task.job.frame.picture;
  if (picture.memory == Memory::device) return false;
  picture = copy_picture(picture, pool_for(task), Memory::device, stream_.get());
  task.uploaded = picture;
  return true;
}

bool Lane::write_program(Task& task) {
  if (task.phase != Phase::waiting) return true;
  task.phase = Phase::in_stages;
  GpuChannelState& camera = camera_of(task.job);
  stream_.wait_for(camera.stages_done);

  Context context(task.program, pool_for(task), device_.pinned_pool, stream_.get());
  context.set_services(task.job.sink().services());
  const auto make = [](const auto& settings) { return make_step(settings); };
  for (const auto& link : camera.steps.follow(task.job.stages, make)) {
    task.program.buffers.push_back(link.step);
    task.program.stage = link.name;
    link.run(task.job.frame, context);
  }
  return true;
}

bool Lane::download(Task& task) {
  if (task.program.passes_left() > 0) return false;
  GpuChannelState& camera = camera_of(task.job);
  camera.stages_done.record(stream_);
  camera.admission.pass();
  task.phase = Phase::past_stages;

  bool copying = false;
  const auto to_host = [&](const OwnedPlane& plane) {
    // A plane that no stage replaced is still on the host.
    for (const auto member : {&Picture::y, &Picture::cb, &Picture::cr}) {
      if ((task.uploaded.*member).data == plane.data) return task.source.*member;
    }
    OwnedPlane host = device_.pinned_pool.grid<std::uint8_t>(plane.size());
    task.program.buffers.push_back(host.owner);  // Even if the next allocation throws.
    copy_plane(plane, host, stream_.get());
    copying = true;
    return host;
  };

  const auto& [picture, mask] = std::tie(task.job.frame.picture, task.job.frame.mask);
  const Wanted& wanted = task.job.wanted;
  auto& pictures = task.result.pictures;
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
  device_.scheduler.pass_turn(task.job);
  return copying;
}

const OwnedPlane& Lane::neutral_chroma_for(GpuChannelState& camera, Size picture, Memory memory) {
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

bool Lane::read_back(Task& task) {
  if (task.phase != Phase::past_stages) return false;
  for (const auto& use : task.program.when_done) use(task.job.frame);
  return true;
}

void Lane::note_failure(Task& task, const std::exception& error) {
  if (dynamic_cast<const DeviceLost*>(&error) != nullptr) device_.set_lost(error.what());
  if (!task.error) task.error = error.what();
  // The steps keep their state unless it is half updated, or the failed frame marked an outage.
  const bool missed_outage = task.phase == Phase::waiting && task.job.frame.timing.after_reconnect;
  if (task.phase == Phase::in_stages || missed_outage) camera_of(task.job).steps.reset();
}

void Lane::deliver(Task& task) {
  Frame& frame = task.job.frame;
  for (const auto& [stage, time] : task.program.times) task.job.sink().on_stage_time(stage, time);
  task.program = {};
  if (task.job.wanted.frame) task.result.frame = frame;
  task.result.timing = frame.timing;
  task.result.findings = std::move(frame.findings);
  task.result.components = std::move(frame.components);
  task.result.solves = std::move(frame.solves);
  device_.scheduler.finish(std::move(task.job), task.result);
}

}  // namespace cutwater::gpu
