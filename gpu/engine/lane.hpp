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
struct Camera final : CameraState {
  StepChain<Context> steps;
  Admission admission;
  Event stages_done;  ///< Of its latest frame; orders its frames across the lanes.
  OwnedPlane host_neutral, device_neutral;
};

/// What the lanes of one GPU share. Any thread may use it.
class Device {
 public:
  explicit Device(int its_index);

  void set_lost(const std::string& why);
  std::optional<std::string> lost() const;

  const int index;
  Scheduler scheduler;
  BufferPool device_pool;
  BufferPool pinned_pool;

  /// Lanes take turns to upload. Side by side they would share the link, finish together, and
  /// then leave it idle in that direction while both download.
  std::mutex upload_turn;
  Event last_upload;

 private:
  mutable std::mutex mutex_;
  std::optional<std::string> lost_;
};

/// A CUDA stream that takes whichever frames are ready as one batch, and uploads, processes and
/// downloads them. While one lane computes, the other copies. One thread uses it.
class Lane {
 public:
  /// `device` must be the current one.
  explicit Lane(Device& device) : device_(device) {}

  /// Runs one batch of new frames, then one more time slice for the frames whose cuts yielded, so
  /// that no new frame waits behind those for long. Says whether any of them are left.
  bool work();

 private:
  enum class Phase { waiting, in_stages, past_stages };

  /// A job on this lane, with all that must live until the GPU is done with it.
  struct Flight {
    Scheduler::Job job;
    Picture source;                          ///< As submitted.
    Picture uploaded;                        ///< Its copy on the device, if it came from the host.
    std::unique_ptr<BufferPool> trial_pool;  ///< If set, it stands in for the device's.
    Program program;
    Result result;
    Phase phase = Phase::waiting;
    std::optional<std::string> error;
  };
  using Flights = std::vector<Flight>;

  void run(Flights flights);
  void fly(Flights& flights);
  void upload_all(Flights& flights);
  /// Applies `action` to each sound flight; a failure stays with its flight. Returns the programs
  /// for which it said true.
  std::vector<Program*> each(Flights& flights, bool (Lane::*action)(Flight&));
  bool admit(Flight& flight);
  BufferPool& pool_for(Flight& flight);
  bool upload(Flight& flight);
  bool write_program(Flight& flight);
  bool download(Flight& flight);
  bool read_back(Flight& flight);
  const OwnedPlane& neutral_chroma_for(Camera& camera, Size picture, Memory memory);
  void note_failure(Flight& flight, const std::exception& error);
  void deliver(Flight& flight);

  Device& device_;
  Stream stream_;
  Timeline timeline_{stream_.get()};
  Executor executor_{stream_.get()};
  Flights yielded_;
};

}  // namespace cutwater::gpu
