#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "gpu/engine/admission.hpp"
#include "gpu/engine/context.hpp"
#include "gpu/engine/executor.hpp"
#include "pipeline/scheduler.hpp"
#include "pipeline/step_chain.hpp"

namespace cutwater::gpu {

/// What a GPU keeps for one camera.
struct GpuChannelState final : ChannelState {
  explicit GpuChannelState(int device) : stages_done(device) {}

  StepChain<Context> steps;
  Admission admission;
  CudaEvent stages_done;  ///< Of its latest frame; orders its frames across the lanes.
  OwnedPlane host_neutral, device_neutral;
};

/// What the lanes of one GPU share. Any thread may use it.
class DeviceState {
 public:
  explicit DeviceState(int its_index);

  void set_lost(const std::string& why);
  std::optional<std::string> lost() const;

  const int index;
  Scheduler scheduler;
  BufferPool device_pool;
  BufferPool pinned_pool;

  /// Lanes take turns to upload. Side by side they would share the link, finish together, and
  /// then leave it idle in that direction while both download.
  std::mutex upload_turn;
  CudaEvent last_upload{index};

 private:
  mutable std::mutex mutex_;
  std::optional<std::string> lost_;
};

/// A CUDA stream that takes whichever frames are ready as one batch, and uploads, processes and
/// downloads them. While one lane computes, the other copies. One thread uses it.
class Lane {
 public:
  explicit Lane(DeviceState& device) : device_(device) {}

  /// Runs one batch of new frames, then one more time slice for the frames whose cuts yielded, so
  /// that no new frame waits behind those for long. Says whether any of them are left.
  bool work();

 private:
  enum class Phase { waiting, in_stages, past_stages };

  /// A job on this lane, with all that must live until the GPU is done with it.
  struct Task {
    Scheduler::Job job;
    Picture source;                          ///< As submitted.
    Picture uploaded;                        ///< Its copy on the device, if it came from the host.
    std::unique_ptr<BufferPool> trial_pool;  ///< If set, it stands in for the device's.
    Program program;
    Result result;
    Phase phase = Phase::waiting;
    std::optional<std::string> error;
  };
  using Tasks = std::vector<Task>;

  void run(Tasks tasks);
  void process(Tasks& tasks);
  void upload_all(Tasks& tasks);
  /// Applies `action` to each task that has not failed; a failure stays with its task. Returns the
  /// programs for which it said true.
  std::vector<Program*> each(Tasks& tasks, bool (Lane::*action)(Task&));
  bool admit(Task& task);
  BufferPool& pool_for(Task& task);
  bool upload(Task& task);
  bool write_program(Task& task);
  bool download(Task& task);
  bool read_back(Task& task);
  const OwnedPlane& neutral_chroma_for(GpuChannelState& camera, Size picture, Memory memory);
  void note_failure(Task& task, const std::exception& error);
  void deliver(Task& task);

  DeviceState& device_;
  Stream stream_{device_.index};
  StageTimer timer_{stream_};
  Executor executor_{stream_};
  Tasks yielded_;
};

}  // namespace cutwater::gpu
