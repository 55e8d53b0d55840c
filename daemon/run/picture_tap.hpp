#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>

#include "pipeline/result.hpp"

namespace cutwater::daemon {

/// Hands a camera's next processed picture to whoever waits for one. It keeps no picture and,
/// while nobody waits, asks for none. Any thread may call it.
class PictureTap {
 public:
  /// None if no picture comes in time, or the tap is closed.
  std::optional<Picture> next(View view, Memory memory, Duration timeout);

  void add_wanted(Wanted& wanted) const;
  void on_result(const Result& result);
  void close();
  /// Whether the camera was removed, or the daemon is stopping.
  bool closed() const;

 private:
  struct Request {
    View view;
    Memory memory;
    std::optional<Picture> picture;
  };

  mutable std::mutex mutex_;
  std::condition_variable answered_;
  std::list<Request> requests_;
  bool closed_ = false;
};

}  // namespace cutwater::daemon
