#include "pipeline/picture_tap.hpp"

#include <algorithm>
#include <utility>

namespace cutwater {

struct PictureTap::Request {
  View view;
  Memory memory;
  std::function<void()> on_ready;
  std::optional<Picture> picture;
};

std::shared_ptr<PictureTap::Request> PictureTap::request(View view, Memory memory,
                                                         std::function<void()> on_ready) {
  auto request = std::make_shared<Request>(Request{view, memory, std::move(on_ready)});
  const std::lock_guard lock(mutex_);
  std::erase_if(waiting_, [](const auto& other) { return other.expired(); });
  waiting_.push_back(request);
  return request;
}

std::optional<Picture> PictureTap::picture_for(const Request& request) const {
  const std::lock_guard lock(mutex_);
  return request.picture;
}

bool PictureTap::has_requests() const {
  const std::lock_guard lock(mutex_);
  return !std::ranges::all_of(waiting_, &std::weak_ptr<Request>::expired);
}

void PictureTap::add_wanted(Wanted& wanted) const {
  const std::lock_guard lock(mutex_);
  for (const auto& waiting : waiting_) {
    if (const auto request = waiting.lock()) wanted(request->view, request->memory) = true;
  }
}

void PictureTap::on_result(const Result& result) {
  const std::lock_guard lock(mutex_);
  if (result.timing.arrived < skip_before_) return;
  std::erase_if(waiting_, [&](const auto& waiting) {
    const auto request = waiting.lock();
    if (!request) return true;
    request->picture = result.pictures(request->view, request->memory);
    if (request->picture) request->on_ready();
    return request->picture.has_value();
  });
}

void PictureTap::skip_frames_on_their_way() {
  const std::lock_guard lock(mutex_);
  skip_before_ = Clock::now();
}

void PictureTap::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const auto& waiting : std::exchange(waiting_, {})) {
    if (const auto request = waiting.lock()) request->on_ready();
  }
}

bool PictureTap::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

}  // namespace cutwater
