#include "daemon/run/picture_tap.hpp"

namespace cutwater::daemon {

std::optional<Picture> PictureTap::next(View view, Memory memory, Duration timeout) {
  std::unique_lock lock(mutex_);
  const auto request = requests_.insert(requests_.end(), {view, memory});
  answered_.wait_for(lock, timeout, [&] { return request->picture || closed_; });
  std::optional<Picture> picture = std::move(request->picture);
  requests_.erase(request);
  return picture;
}

void PictureTap::add_wanted(Wanted& wanted) const {
  const std::lock_guard lock(mutex_);
  for (const Request& request : requests_) wanted(request.view, request.memory) = true;
}

void PictureTap::on_result(const Result& result) {
  const std::lock_guard lock(mutex_);
  for (Request& request : requests_) {
    if (!request.picture) request.picture = result.pictures(request.view, request.memory);
  }
  answered_.notify_all();
}

void PictureTap::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  answered_.notify_all();
}

bool PictureTap::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

}  // namespace cutwater::daemon
