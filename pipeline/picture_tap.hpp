#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "pipeline/result.hpp"

namespace cutwater {

/// Hands a channel's next picture to whoever has requested one. While nobody has, it asks
/// the processor for none. Any thread may call it.
class PictureTap {
 public:
  /// Destroying it withdraws the request.
  struct Request;

  /// `on_ready` is called when the picture has come or the tap has closed. It must not block.
  std::shared_ptr<Request> request(View view, Memory memory, std::function<void()> on_ready);
  /// None until it has come.
  std::optional<Picture> picture_for(const Request& request) const;

  bool has_requests() const;
  void add_wanted(Wanted& wanted) const;
  void on_result(const Result& result);
  /// Passes over the frames that have arrived so far, which may show what is now to be hidden.
  void skip_frames_on_their_way();
  void close();
  /// Whether the camera was removed, or the daemon is stopping.
  bool closed() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<Request>> waiting_;
  Clock::time_point skip_before_ = Clock::time_point::min();
  bool closed_ = false;
};

}  // namespace cutwater
