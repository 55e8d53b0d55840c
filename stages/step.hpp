#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/picture/buffer_pool.hpp"
#include "core/picture/frame.hpp"
#include "stages/cut_graph.hpp"

namespace cutwater {

class LookQueue;
class SceneSlot;

/// What the program lends to one camera's steps.
struct StepServices {
  std::shared_ptr<LookQueue> looks;        ///< Runs the person detector. Null if there is none.
  std::shared_ptr<SceneSlot> saved_scene;  ///< Null if the learned scene is not saved.
  /// A live camera's steps never wait. Others do, so that their results do not depend on timing.
  bool live = false;
};

/// What a step may ask of either back end while it handles one frame. All memory is the back
/// end's own, which on a GPU the step itself must not touch: work is only queued here, and runs
/// later, in order.
///
/// `cpu::Context` and `gpu::Context` each add `for_each(Size, op)`, which calls `op(x, y)` once for
/// every position, in no particular order. `op` is a trivially copyable struct.
///
/// They also add `solve(jobs)`, which calls `job(team)` for each of some independent jobs, with a
/// team as stages/restore/solver/team.hpp describes. A job is a trivially copyable struct too. For
/// a GPU it names its `block_threads`, and the `widest_pass()` that its team should have threads
/// for.
class StepContext {
 public:
  virtual ~StepContext() = default;

  const StepServices& services() const { return services_; }
  void set_services(StepServices services) { services_ = std::move(services); }

  /// A recycled grid of unspecified content. It lives at least until the frame is done.
  template <class T>
  OwnedGrid<T> new_grid(Size size) {
    return grid_over<T>(borrow(grid_bytes<T>(size)), size);
  }

  OwnedPlane new_plane(Size size) { return new_grid<std::uint8_t>(size); }

  /// New planes with the tags of `like`.
  Picture new_picture(const Picture& like, Size size) {
    return {new_plane(size),
            new_plane(chroma_size(size)),
            new_plane(chroma_size(size)),
            like.color.resized(like.size().height, size.height),
            like.sample_aspect,
            like.memory};
  }

  /// Room for `count` values, unspecified at first, until the frame is done.
  template <class T>
  T* scratch(std::size_t count = 1) {
    return static_cast<T*>(borrow(count * sizeof(T)).get());
  }

  /// Zeroed memory for the step to keep from frame to frame. Slow: not for every frame.
  template <class T>
  OwnedGrid<T> new_state(Size size) {
    return grid_over<T>(allocate(grid_bytes<T>(size), nullptr), size);
  }

  /// A copy of a host grid from `grid_over`, for the step to keep. Slow: not for every frame.
  template <class T>
  OwnedGrid<T> upload(const OwnedGrid<T>& host) {
    return grid_over<T>(allocate(grid_bytes<T>(host.size()), host.data), host.size());
  }

  /// A copy of a table, for the step to keep. Slow: not for every frame.
  template <class T>
  std::shared_ptr<const T> upload(const std::vector<T>& host) {
    return std::static_pointer_cast<const T>(allocate(host.size() * sizeof(T), host.data()));
  }

  /// Takes the values as they are at this point of the queue, and by the time the frame is done
  /// has passed them to `use` on the host.
  template <class T>
  void read_back(const T* values, std::size_t count,
                 std::function<void(std::span<const T>, Frame&)> use) {
    read_back_bytes(values, count * sizeof(T),
                    [count, use = std::move(use)](const void* host, Frame& frame) {
                      use({static_cast<const T*>(host), count}, frame);
                    });
  }

  /// Writes the graph's minimum cut to `mask`: 255 for foreground, 0 for background.
  virtual void cut(const CutGraph& graph, Plane mask) = 0;

 protected:
  using ReadBack = std::function<void(const void* host, Frame&)>;

  virtual Buffer borrow(std::size_t bytes) = 0;
  /// Filled from `content`, or with zeros if that is null.
  virtual Buffer allocate(std::size_t bytes, const void* content) = 0;
  virtual void read_back_bytes(const void* values, std::size_t bytes, ReadBack use) = 0;

 private:
  StepServices services_;
};

/// One stage of one camera on one back end, with whatever it keeps between frames.
///
/// `run` is called for each frame in order, never twice at once, and the work that it queues runs
/// in that order too. It replaces the frame's planes and never writes to those it was given. The
/// picture's size may change from one frame to the next.
template <class Context>
class BasicStep {
 public:
  virtual ~BasicStep() = default;

  virtual void run(Frame& frame, Context& context) = 0;

  /// Lets a step keep what it has learned when the stages change. Before its first frame, it is
  /// offered each step that the change replaces, until it returns true. That step never runs again,
  /// though the work that it has queued may be unfinished. `same_scene` says whether the old step
  /// got the same picture as this one will.
  virtual bool take_state_from(BasicStep& /*old*/, bool /*same_scene*/) { return false; }
};

}  // namespace cutwater
